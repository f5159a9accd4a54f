<mujocoinclude>
  <default>
    <joint armature="0.01" damping="0.05"/>
    <default class="heavy">
      <geom type="capsule" size="0.02 0.08" density="2500"/>
      <joint armature="0.03"/>
      <default class="tilted"><geom euler="20 0 50"/></default>
    </default>
  </default>
</mujocoinclude>
