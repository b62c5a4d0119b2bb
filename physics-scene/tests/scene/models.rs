//! URDF and MJCF files. The Python package's tests hold real ones against MuJoCo.

use std::f64::consts::{FRAC_PI_2, PI};
use std::fs;

use physics_scene::Model;
use physics_scene::model::{Equality, Form, JointKind, Length, Transmission, Vector};

const URDF: &str = r#"<?xml version="1.0"?>
<robot name="crane">
  <link name="hook"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
  <link name="base"/>
  <link name="boom">
    <inertial><origin xyz="1 0 0" rpy="0 0 1.5707963267948966"/><mass value="2"/><inertia ixx="1" iyy="2" izz="3"/></inertial>
    <visual><geometry><mesh filename="package://nowhere/looks.dae"/></geometry></visual>
    <collision><geometry><cylinder radius="0.1" length="2"/></geometry></collision>
  </link>
  <link name="cart"/>
  <joint name="lift" type="prismatic">
    <parent link="boom"/><child link="hook"/><axis xyz="0 0 -2"/><limit lower="0.1" upper="1"/>
    <mimic joint="slew" multiplier="0.5" offset="0.2"/>
  </joint>
  <joint name="slew" type="continuous">
    <parent link="base"/><child link="boom"/><origin xyz="0 0 3"/><limit effort="40"/><dynamics damping="0.5" friction="2"/>
  </joint>
  <joint name="roam" type="planar"><parent link="base"/><child link="cart"/><axis xyz="0 0 1"/></joint>
  <gazebo><sensor:camera/></gazebo>
</robot>
"#;

const MJCF: &str = r#"<mujoco model="leg">
  <compiler settotalmass="3"/>
  <default>
    <joint damping="2" range="-90 45"/>
    <geom friction="0.7 0.1"/>
    <default class="thin"><geom type="capsule" size="0.02" friction="0.4"/><position kp="30" inheritrange="1"/></default>
  </default>
  <worldbody>
    <body name="thigh" pos="0 0 1" euler="0 0 90" childclass="thin">
      <freejoint/>
      <geom name="bone" fromto="0 0 0 0 0 -0.4"/>
      <geom type="mesh" mesh="looks" contype="0" conaffinity="0" density="0"/>
      <body name="shin" pos="0 0 -0.4">
        <joint name="knee" axis="0 1 0"/><joint name="twist" damping="0"/>
        <geom fromto="0 0 0 0 0 -0.4"/><site name="foot"/>
      </body>
    </body>
  </worldbody>
  <tendon><fixed name="cord"><joint joint="knee" coef="2"/></fixed></tendon>
  <actuator><position class="thin" joint="knee"/><motor tendon="cord" gear="5"/></actuator>
  <sensor><gyro site="foot"/><camprojection site="foot"/></sensor>
  <keyframe><key name="bent" qpos="0 0 1 1 0 0 0 -1" ctrl="-1"/></keyframe>
</mujoco>
"#;

fn parse(text: &str) -> Model {
    Model::parse("file", text).unwrap()
}

#[test]
fn urdf_becomes_a_tree_with_motors_and_mimics() {
    let model = parse(URDF);
    let links = Vec::from_iter(model.links.iter().map(|link| (link.name.as_str(), link.parent)));
    assert_eq!(links, [("worldbody", 0), ("base", 0), ("boom", 1), ("hook", 2), ("cart", 1)]);
    let joints = Vec::from_iter(model.joints.iter().map(|joint| (joint.name.as_str(), joint.axis)));
    let axes = [Vector::x(), -Vector::z(), Vector::x(), Vector::y(), Vector::z()];
    assert_eq!(joints, Vec::from_iter(["slew", "lift", "roam_x", "roam_y", "roam"].into_iter().zip(axes)));
    assert_eq!((model.joints[0].range, model.joints[0].damping, model.joints[0].friction), (None, 0.5, 2.0));
    let boom = model.links[2].mass_properties(&Default::default());
    assert!((boom.inertia().diagonal() - Vector::new(2.0, 1.0, 3.0)).norm() < 1e-12 && boom.centre() == Vector::x());
    assert_eq!((model.geoms[0].form.clone(), model.actuators.len()), (Form::Cylinder([0.1, 1.0]), 1));
    assert_eq!(model.start_positions(), [0.0, 0.2, 0.0, 0.0, 0.0]);

    let free = model.floating(2.0).unwrap().with_servos(10.0, 1.0);
    assert_eq!(
        (free.joints[0].kind, &free.start_positions()[..9]),
        (JointKind::Free, &[0., 0., 2., 1., 0., 0., 0., 0., 0.2][..])
    );
    assert!(matches!(
        free.equalities[0],
        Equality::Follow { follower: Length::Joint(2), leader: Some(Length::Joint(1)), .. }
    ));
    let servo = &free.actuators[0];
    assert_eq!(servo.transmission, Transmission::Length(Length::Joint(1)));
    assert_eq!((servo.bias, servo.force_range), ([0.0, -10.0, -1.0], Some([-40.0, 40.0])));
}

#[test]
fn mjcf_takes_its_defaults_units_and_masses() {
    let model = parse(MJCF);
    let [_, knee, twist] = &model.joints[..] else { panic!("{:?}", model.joints) };
    assert_eq!((knee.range, knee.damping, twist.damping), (Some([-FRAC_PI_2, PI / 4.0]), 2.0, 0.0));
    assert_eq!((model.geoms.len(), model.geoms[0].surface.friction), (2, [0.4, 0.1, 0.0001]));
    assert!(
        (model.links[1].mass - 1.5).abs() < 1e-12 && (model.links[1].frame * Vector::x() - Vector::y()).norm() < 1e-12
    );
    assert_eq!((model.actuators[0].gain[0], model.actuators[0].control_range), (30.0, knee.range));
    let bent = model.keyframe("bent").unwrap();
    assert_eq!((&bent.positions[7..], &bent.controls[..]), (&[-1.0, 0.0][..], &[-1.0, 0.0][..]));
    assert_eq!(
        (model.sensors.len(), &model.left_out[..]),
        (1, &["file:21: camprojection: this sensor is not supported".into()][..])
    );
    assert_eq!(Model::from_bytes(&model.to_bytes().unwrap()).unwrap(), model);
}

#[test]
fn files_as_editors_save_them_read_alike() {
    for text in [URDF, MJCF] {
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let spaced =
            text.replace("0 0 1\"", " 0\t0  +1.0e0 \"").replace("<joint", "<!-- a -- b --><joint").replace('"', "'");
        for bytes in [
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.into_bytes(),
            format!(" {spaced}").into(),
        ] {
            assert_eq!(Model::parse("file", bytes).unwrap(), parse(text));
        }
    }
}

#[test]
fn includes_meshes_and_packages_are_found() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, text)).map(|()| path).unwrap()
    };
    let mesh =
        write("crane/meshes/tip.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    let urdf =
        URDF.replace(r#"<sphere radius="0.1"/>"#, r#"<mesh filename="package://crane/meshes/tip.obj" scale="1 2 3"/>"#);
    let model = Model::load(write("crane/urdf/crane.urdf", &urdf)).unwrap();
    assert!(matches!(&model.geoms[1].form, Form::Hull(points) if points[3].z == 3.0));
    let elsewhere = write("other/crane.urdf", &urdf.replace("://crane", "://parts"));
    assert!(Model::load(&elsewhere).unwrap_err().to_string().contains("the package `parts`"));
    assert_eq!(
        Model::load_with(&elsewhere, &[("parts".into(), folder.path().join("crane"))]).unwrap().geoms,
        model.geoms
    );

    write(
        "crane/parts/tip.xml",
        "<mujoco>\n<body><freejoint/><geom type='mesh' mesh='tip' density='6'/></body></mujoco>",
    );
    let main = "<mujoco><compiler meshdir='meshes'/><asset><mesh file='tip.obj'/></asset>
                <worldbody><include file='parts/tip.xml'/></worldbody></mujoco>";
    let model = Model::load(write("crane/main.xml", main)).unwrap();
    assert!((model.links[1].mass - 1.0).abs() < 1e-9 && model.files.contains(&mesh));
    assert!((model.links[1].inertial_frame.translation.vector - Vector::repeat(0.25)).norm() < 1e-9);
    write("crane/parts/tip.xml", "<mujoco>\n<composite/></mujoco>");
    assert!(Model::load(write("crane/main.xml", main)).unwrap_err().to_string().contains("tip.xml:2: composite"));
    write("crane/parts/tip.xml", "<mujoco><include file='parts/tip.xml'/></mujoco>");
    assert!(Model::load(write("crane/main.xml", main)).unwrap_err().to_string().contains("includes itself"));
}

#[test]
fn mistakes_and_what_is_not_supported_are_named() {
    for (text, old, new, message) in [
        (URDF, r#""continuous""#, r#""screw""#, r#"file:15: joint "slew": type is "screw""#),
        (URDF, r#"child link="boom""#, r#"child link="bom""#, "no such link (did you mean `boom`?)"),
        (URDF, r#"<link name="cart"/>"#, r#"<link name="cart"/><link name="lost"/>"#, "2 have none: base, lost"),
        (URDF, "0 0 3", "0 0 3,5", r#"file:16: origin: xyz is "0 0 3,5""#),
        (URDF, r#"ixx="1""#, r#"ixx="-1""#, r#"link "boom": its inertia has the negative"#),
        (URDF, "<gazebo>", "<xacro:include/><gazebo>", "Xacro"),
        (URDF, "</robot>", "", "file:2: <robot> is never closed"),
        (MJCF, "<motor", "<muscle", "file:20: muscle: this kind of actuator is not supported"),
        (
            MJCF,
            r#"damping="2""#,
            r#"dampng="2""#,
            "file:4: joint: the attribute `dampng` is not supported (did you mean `damping`?)",
        ),
        (MJCF, "</tendon>", r#"<spatial stiffness="1"/></tendon>"#, "spatial: this kind of tendon is not supported"),
        (MJCF, r#"name="twist""#, r#"name="twist" type="ball""#, "a range on a ball joint is not supported"),
        (MJCF, r#"name="bone""#, r#"name="bone" type="hfield""#, r#"geom "bone": type is "hfield""#),
        (MJCF, r#"name="bone""#, r#"name="bone" fluidshape="ellipsoid""#, "fluidshape"),
        (MJCF, "<sensor>", "<deformable/><sensor>", "deformable: this section is not supported"),
        (MJCF, r#"childclass="thin""#, r#"childclass="thn""#, "(did you mean `thin`?)"),
        (MJCF, r#"name="twist""#, r#"name="knee""#, r#"joint "knee": name is "knee", but must be that of no other"#),
        (MJCF, r#"ctrl="-1""#, r#"ctrl="1 2 3""#, "at most 2 numbers"),
        (MJCF, "mujoco", "sdf", "must be <robot> or <mujoco>"),
    ] {
        let error = Model::parse("file", text.replace(old, new)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert!(Model::parse("file", "<mujoco>".repeat(100_000)).unwrap_err().to_string().contains("deep"));
}

#[test]
fn a_joint_s_cap_that_a_tendon_or_a_site_could_exceed_is_refused() {
    let read = |actuators: &str| {
        let text = format!(
            r#"<mujoco><worldbody><body><joint name="a" actuatorfrcrange="-4 5"/><geom size="1"/><site name="s"/></body></worldbody>
            <tendon><fixed name="t"><joint joint="a" coef="-2"/></fixed></tendon><actuator>{actuators}</actuator></mujoco>"#
        );
        Model::parse("file", text).map(drop).map_err(|error| error.to_string())
    };
    let weak = r#"<motor tendon="t" ctrlrange="-1 1" gear="2"/>"#;
    for harmless in [weak, r#"<position tendon="t" forcerange="-2 1"/>"#, r#"<motor joint="a"/>"#] {
        assert_eq!(read(harmless), Ok(()));
    }
    for strong in
        [r#"<motor tendon="t"/>"#, r#"<motor site="s"/>"#, &format!(r#"{weak}<motor joint="a" ctrlrange="0 1"/>"#)]
    {
        assert!(read(strong).unwrap_err().contains(r#"the actuatorfrcrange of joint "a" is not supported"#));
    }
}
