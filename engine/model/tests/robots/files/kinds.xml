<!-- What an actuator inherits from the defaults of another kind, and a frame's class. -->
<mujoco>
  <default>
    <default class="servo"><position kp="7" kv="2" timeconst="0.3" inheritrange="0.1"/></default>
    <default class="any"><general gainprm="3 1 2" biasprm="1 -2 -3" dynprm="0.2" dyntype="filter"/></default>
    <default class="light"><geom density="100"/></default>
  </default>
  <worldbody>
    <body>
      <joint name="swing" axis="0 1 0" range="-30 30"/>
      <frame class="light"><geom size="0.1" pos="0.5 0 0"/></frame>
    </body>
  </worldbody>
  <actuator>
    <general name="servo_general" class="servo" joint="swing"/>
    <motor name="servo_motor" class="servo" joint="swing"/>
    <position name="servo_position" class="servo" joint="swing"/>
    <velocity name="servo_velocity" class="servo" joint="swing"/>
    <intvelocity name="servo_intvelocity" class="servo" joint="swing"/>
    <cylinder name="servo_cylinder" class="servo" joint="swing"/>
    <general name="any_general" class="any" joint="swing"/>
    <motor name="any_motor" class="any" joint="swing"/>
    <position name="any_position" class="any" joint="swing"/>
    <velocity name="any_velocity" class="any" joint="swing"/>
    <intvelocity name="any_intvelocity" class="any" joint="swing"/>
    <cylinder name="any_cylinder" class="any" joint="swing"/>
  </actuator>
</mujoco>
