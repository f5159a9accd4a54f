<?xml version="1.0"?>
<!-- A branched arm with skew axes, a slide and a fixed tool: too large for a closed form. -->
<robot name="skew_arm">
  <link name="base"/>
  <link name="turret">
    <inertial>
      <origin xyz="-0.16 0.03 -0.08" rpy="0 0 0"/>
      <mass value="2.0"/>
      <inertia ixx="0.060" iyy="0.058" izz="0.042" ixy="0.003" ixz="-0.002" iyz="0.001"/>
    </inertial>
  </link>
  <joint name="waist_rotation" type="revolute">
    <parent link="base"/>
    <child link="turret"/>
    <origin xyz="0.06 0.25 -0.02" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0.03 -0.18 0.13" rpy="0 0 0"/>
      <mass value="1.9"/>
      <inertia ixx="0.057" iyy="0.055" izz="0.052" ixy="0.003" ixz="-0.002" iyz="0.001"/>
    </inertial>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper_arm"/>
    <origin xyz="0.08 -0.21 0.08" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 1 0"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="boom">
    <inertial>
      <origin xyz="0.22 0.01 0.14" rpy="0 0 0"/>
      <mass value="2.2"/>
      <inertia ixx="0.042" iyy="0.045" izz="0.058" ixy="0.003" ixz="-0.002" iyz="0.001"/>
    </inertial>
  </link>
  <joint name="extension" type="prismatic">
    <parent link="upper_arm"/>
    <child link="boom"/>
    <origin xyz="-0.27 0.17 0.19" rpy="0.2 -0.1 0.4"/>
    <axis xyz="0.6 0 0.8"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="hand">
    <inertial>
      <origin xyz="-0.14 0.06 0.25" rpy="0 0 0"/>
      <mass value="1.5"/>
      <inertia ixx="0.053" iyy="0.052" izz="0.058" ixy="0.003" ixz="-0.002" iyz="0.001"/>
    </inertial>
  </link>
  <joint name="wrist" type="continuous">
    <parent link="boom"/>
    <child link="hand"/>
    <origin xyz="-0.03 0.26 0.23" rpy="0 0.3 0"/>
    <axis xyz="1 1 0"/>
    <dynamics damping="0.1"/>
  </joint>
  <link name="tool">
    <inertial>
      <origin xyz="-0.24 -0.22 -0.17" rpy="0 0 0"/>
      <mass value="2.9"/>
      <inertia ixx="0.053" iyy="0.060" izz="0.049" ixy="0.003" ixz="-0.002" iyz="0.001"/>
    </inertial>
  </link>
  <joint name="mount" type="fixed">
    <parent link="hand"/>
    <child link="tool"/>
    <origin xyz="-0.05 0.20 0.04" rpy="0 0 0.5"/>
  </joint>
  <link name="mast">
    <inertial>
      <origin xyz="0.02 -0.06 -0.16" rpy="0 0 0"/>
      <mass value="1.3"/>
      <inertia ixx="0.040" iyy="0.048" izz="0.059" ixy="0.003" ixz="-0.002" iyz="0.001"/>
    </inertial>
  </link>
  <joint name="antenna" type="revolute">
    <parent link="turret"/>
    <child link="mast"/>
    <origin xyz="0.10 -0.20 0.22" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/>
    <dynamics damping="0.1"/>
  </joint>
</robot>
