use physics_core::Softness;

#[test]
fn a_spring_is_the_same_spring_in_every_form() {
    let (step, mass, stiffness, damping) = (1.0 / 60.0, 5.0, 2000.0, 40.0);
    let spring = Softness::Spring { stiffness, damping };
    let (hertz, damping_ratio) = spring.to_frequency(step, mass);
    assert!((hertz - 20.0 / std::f32::consts::TAU).abs() < 1e-4 && (damping_ratio - 0.2).abs() < 1e-5);
    let (erp, cfm) = spring.to_erp_cfm(step, mass);
    for form in [Softness::Frequency { hertz, damping_ratio }, Softness::Erp { erp, cfm }] {
        let back = form.to_spring(step, mass);
        assert!((back.0 / stiffness - 1.0).abs() < 1e-4 && (back.1 / damping - 1.0).abs() < 1e-4, "{form:?}");
    }
}
