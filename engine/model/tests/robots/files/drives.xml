<!-- Every tendon, actuator and transmission that is read. -->
<mujoco>
  <compiler angle="radian"/>
  <option actuatorgroupdisable="5"/>
  <default>
    <geom type="box" size="0.1 0.05 0.03" pos="0.1 0 0.02"/>
    <default class="servo"><position kp="7" kv="0.4" forcerange="-3 4"/></default>
  </default>
  <worldbody>
    <site name="hook" pos="0 0 2"/>
    <body name="hull" pos="0.1 0.2 1" euler="0.3 0.2 0.1">
      <joint name="root" type="free" damping="0.2" armature="0.01"/>
      <geom/>
      <site name="jet" pos="0.1 0.1 0" euler="0.4 0 0"/>
      <body name="boom" pos="0.2 0 0" gravcomp="1">
        <joint name="lift" axis="0 1 0" range="-1 2" springref="0.2" actuatorgravcomp="true" actuatorfrcrange="-0.5 0.5"/>
        <geom/>
        <body name="ram" pos="0.2 0 0">
          <joint name="push" type="slide" axis="1 0 0" range="-1 1" ref="0.05"/>
          <joint name="roll" axis="1 0 0" springref="0.4"/>
          <geom/>
          <site name="tip" pos="0.2 0 0"/>
          <body name="head" pos="0.2 0 0" euler="0 0.5 0"><joint name="neck" type="ball"/><geom/></body>
        </body>
      </body>
    </body>
  </worldbody>
  <tendon>
    <fixed name="belt" stiffness="3" damping="0.2" armature="0.02" frictionloss="0.05" actuatorfrclimited="true" actuatorfrcrange="-1 1">
      <joint joint="lift" coef="0.5"/><joint joint="roll" coef="-2"/>
    </fixed>
    <spatial name="rope" stiffness="5" springlength="0.5 0.9" damping="0.3">
      <site site="hook"/><site site="jet"/><site site="tip"/>
    </spatial>
    <spatial name="cord" stiffness="8"><site site="jet"/><site site="tip"/></spatial>
  </tendon>
  <actuator>
    <motor joint="lift" gear="2" ctrlrange="-0.5 0.8" armature="0.01" damping="0.02"/>
    <motor joint="lift"/>
    <position name="place" class="servo" joint="push" gear="1.5" inheritrange="0.5"/>
    <general name="like" class="servo" joint="roll" gainprm="2"/>
    <position name="tuned" tendon="belt" kp="4" dampratio="0.8" timeconst="0.1"/>
    <position name="even" joint="roll" kp="2" dampratio="1" gear="3"/>
    <velocity name="spin" joint="roll" kv="0.3"/>
    <intvelocity name="creep" joint="push" kp="3" actrange="-1 1"/>
    <damper name="brake" joint="push" kv="2" ctrlrange="0 1"/>
    <cylinder name="air" tendon="rope" diameter="0.9" timeconst="0.2" bias="0.1 -0.2 -0.3"/>
    <general name="fan" site="jet" gear="0 0.2 1 0 0 0.1" gaintype="affine" gainprm="2 0 -0.3"/>
    <motor name="tow" joint="root" gear="1 0 2 0.1 0.2 0"/>
    <motor name="yaw" jointinparent="root" gear="0 0 0 0 0 0.3"/>
    <velocity name="look" joint="neck" gear="0.1 0.2 0" kv="0.5"/>
    <motor name="tilt" jointinparent="neck" gear="0 0.02 0.03"/>
  </actuator>
</mujoco>
