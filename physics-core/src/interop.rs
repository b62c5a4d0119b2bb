//! glam's and mint's types as arguments, each behind a feature. nalgebra's own `From` turns results into them.

#[cfg(any(feature = "glam030", feature = "glam031", feature = "glam032", feature = "glam033"))]
macro_rules! for_glam {
    ($glam:ident) => {
        mod $glam {
            use ::$glam::{Affine3A, DAffine3, DQuat, DVec3, Quat, Vec3, Vec3A};

            use crate::{IntoPoint, IntoRotation, IntoVector, Point, Pose, Rotation, Vector};

            by_way_of_arrays!([Vec3, Vec3A, DVec3], [Quat, DQuat], |value| value.to_array());

            impl From<Pose> for DAffine3 {
                fn from(pose: Pose) -> Self {
                    Self::from_rotation_translation(Quat::from(pose.rotation).as_dquat(), pose.position.into())
                }
            }

            /// Rounds the position to `f32`.
            impl From<Pose> for Affine3A {
                fn from(pose: Pose) -> Self {
                    Self::from_rotation_translation(pose.rotation.into(), pose.position.cast::<f32>().into())
                }
            }

            #[test]
            fn a_pose_goes_in_and_comes_out() {
                let (place, turn) = (DVec3::new(1e7 + 0.125, 2.0, 3.0), Quat::from_rotation_y(0.5));
                let pose = Pose::new(place, turn);
                assert_eq!((DVec3::from(pose.position), Quat::from(pose.rotation)), (place, turn));
                let moved = DAffine3::from(pose).transform_point3(DVec3::X);
                assert!(moved.distance(pose.to_world(Vec3::X).into()) < 1e-6);
                let near = Pose::new(Vec3A::Y, turn.as_dquat());
                let moved = Affine3A::from(near).transform_point3(Vec3::Z);
                assert!(moved.as_dvec3().distance(near.to_world(Vec3::Z).into()) < 1e-6);
            }
        }
    };
}

#[allow(unused_macros, reason = "every use is behind a feature")]
macro_rules! by_way_of_arrays {
    ([$($vector:ty),*], [$($rotation:ty),*], |$value:ident| $array:expr) => {
        $(impl IntoVector for $vector {
            fn into_vector(self) -> Vector {
                Vector::new(self.x as f32, self.y as f32, self.z as f32)
            }
        }

        impl IntoPoint for $vector {
            fn into_point(self) -> Point {
                Point::new(self.x as f64, self.y as f64, self.z as f64)
            }
        })*

        $(impl IntoRotation for $rotation {
            fn into_rotation(self) -> Rotation {
                let $value = self;
                $array.into_rotation()
            }
        })*
    };
}

#[cfg(feature = "glam030")]
for_glam!(glam030);
#[cfg(feature = "glam031")]
for_glam!(glam031);
#[cfg(feature = "glam032")]
for_glam!(glam032);
#[cfg(feature = "glam033")]
for_glam!(glam033);

#[cfg(feature = "mint")]
mod mint {
    use ::mint::{Point3, Quaternion, Vector3};

    use crate::{IntoPoint, IntoRotation, IntoVector, Point, Rotation, Vector};

    by_way_of_arrays!(
        [Vector3<f32>, Vector3<f64>, Point3<f32>, Point3<f64>],
        [Quaternion<f32>, Quaternion<f64>],
        |turn| [turn.v.x, turn.v.y, turn.v.z, turn.s]
    );

    #[test]
    fn a_pose_goes_in_and_comes_out() {
        let place = Point3 { x: 1e7 + 0.125, y: 2.0, z: 3.0 };
        let turn = Quaternion { v: Vector3 { x: 0.0f32, y: 0.6, z: 0.0 }, s: 0.8 };
        let pose = crate::Pose::new(place, turn);
        let back: (Point3<f64>, Quaternion<f32>) = (pose.position.into(), pose.rotation.into());
        assert_eq!(back, (place, turn));
    }
}
