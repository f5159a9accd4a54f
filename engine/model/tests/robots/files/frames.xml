<!-- Every way to place a body, a joint and a geom, and to give a mass. -->
<mujoco>
  <compiler eulerseq="zYx" boundinertia="1e-4" inertiagrouprange="0 3"/>
  <option gravity="0.4 -1 -9"/>
  <include file="parts/classes.xml"/>
  <worldbody>
    <frame pos="0.1 0.2 1" axisangle="1 2 3 40" childclass="heavy">
      <body name="upper" pos="0 0.1 0" euler="10 -35 80" gravcomp="0.3">
        <joint name="upper" axis="1 1 0" pos="0.05 0 0.02" ref="20" springref="-15" stiffness="2 0.5 0.3"/>
        <geom size="0.03"/>
        <geom type="box" size="0.02 0.05" fromto="0 0 0 0.2 0.1 -0.3" shellinertia="true" density="3"/>
        <geom type="sphere" size="1" group="4"/>
        <frame xyaxes="0 1 0.2 -1 0.3 0">
          <geom class="tilted" type="ellipsoid" size="0.1 0.05 0.02" quat="1 0 1 0"/>
          <body name="lower" pos="0.3 0 0" zaxis="1 -1 0.5">
            <joint name="reach" type="slide" axis="0 3 4" ref="0.1" springdamper="0.2 0.7"/>
            <frame euler="0 30 0"><joint name="twist" pos="0 0.1 0" damping="0.1 0.2 0.05" frictionloss="0.02"/></frame>
            <joint name="nod" class="main" axis="-1 0 0" pos="0 0 -0.1"/>
            <geom type="cylinder" size="0.05 0.1" mass="0.7" shellinertia="true"/>
            <geom pos="0 0.1 0" shellinertia="true" density="2"/>
            <geom type="ellipsoid" size="0.03 0.06 0.1" shellinertia="true" density="5"/>
            <body name="hand" pos="0 0 0.2" quat="0.707 0 0.707 0">
              <joint name="wrist" type="ball" pos="0.02 0 0.03" stiffness="0.4"/>
              <inertial pos="0.01 0.02 0.1" mass="0.4" fullinertia="0.004 0.003 0.002 0.0005 -0.0002 0.0003"/>
              <geom size="1"/>
              <body zaxis="0 0 -1" pos="0.1 0 0">
                <joint/>
                <inertial pos="0 0.05 0" mass="0.1" diaginertia="2e-4 2e-4 1e-6" euler="15 0 40"/>
              </body>
            </body>
          </body>
        </frame>
      </body>
    </frame>
  </worldbody>
</mujoco>
