use physics_core::keep::{Keep, Writer};
use physics_core::{Point, Vector};

#[test]
fn a_value_that_could_not_be_read_is_not_written() {
    let values: [&dyn Keep; 3] = [&f32::NAN, &Vector::repeat(f32::INFINITY), &Point::new(1e16, 0.0, 0.0)];
    for value in values {
        let error = Writer::encode(&|writer| writer.field("value", value)).unwrap_err();
        assert!(error.to_string().contains("could not be read back"), "{error}");
        // A file opens without its caches.
        assert!(Writer::encode(&|writer| writer.cache("value", value)).is_ok());
    }
}
