<?xml version="1.0"?>
<!-- An arm of two tubes, with a tool at its end. -->
<robot name="arm" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="reach" default="0.8"/>
  <xacro:property name="length" value="${$(arg reach)/2}"/>

  <xacro:macro name="tube" params="name joint parent mass at:=0">
    <link name="${name}">
      <inertial>
        <origin xyz="${length/2} 0 0"/>
        <mass value="${mass}"/>
        <inertia ixx="0.001" iyy="${mass*length**2/12}" izz="${mass*length**2/12}" ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <visual>
        <origin xyz="${length/2} 0 0" rpy="0 ${pi/2} 0"/>
        <geometry><cylinder radius="0.03" length="${length}"/></geometry>
      </visual>
    </link>
    <joint name="${joint}" type="revolute">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <origin xyz="${at} 0 0"/>
      <axis xyz="0 1 0"/>
      <limit lower="${radians(-60)}" upper="${radians(60)}" effort="40" velocity="3"/>
      <dynamics damping="0.2" friction="0.5"/>
    </joint>
  </xacro:macro>

  <link name="stand"/>
  <xacro:tube name="upper_arm" joint="shoulder" parent="stand" mass="2"/>
  <xacro:tube name="forearm" joint="elbow" parent="upper_arm" mass="1" at="${length}"/>
  <link name="tool">
    <inertial><mass value="0.3"/></inertial>
    <visual><geometry><box size="0.08 0.1 0.08"/></geometry></visual>
  </link>
  <joint name="flange" type="fixed">
    <parent link="forearm"/>
    <child link="tool"/>
    <origin xyz="${length} 0 0"/>
  </joint>
</robot>
