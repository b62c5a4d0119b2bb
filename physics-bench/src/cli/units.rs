//! Quantities with their units, as they are typed: `2mm`, `0.5 ms`.

use std::time::Duration;

/// In m, which is also the unit of a bare number.
pub fn length(text: &str) -> Result<f64, String> {
    quantity(text, &[("m", 1.0), ("cm", 1e-2), ("mm", 1e-3), ("um", 1e-6), ("µm", 1e-6), ("μm", 1e-6), ("", 1.0)])
}

/// In J, which is also the unit of a bare number.
pub fn energy(text: &str) -> Result<f64, String> {
    quantity(text, &[("J", 1.0), ("mJ", 1e-3), ("kJ", 1e3), ("", 1.0)])
}

/// A percentage, as a share of one.
pub fn percent(text: &str) -> Result<f64, String> {
    quantity(text, &[("%", 0.01), ("", 0.01)])
}

const TIMES: [(&str, f64); 7] =
    [("s", 1.0), ("ms", 1e-3), ("us", 1e-6), ("µs", 1e-6), ("μs", 1e-6), ("min", 60.0), ("", 1.0)];

/// A bare number is in s.
pub fn time(text: &str) -> Result<Duration, String> {
    Duration::try_from_secs_f64(quantity(text, &TIMES)?).map_err(|_| "that is too long".into())
}

/// In ms. It needs its unit, since a bare 2 could as well mean seconds.
pub fn step_time(text: &str) -> Result<f64, String> {
    quantity(text, &TIMES[..5]).map(|seconds| 1000.0 * seconds)
}

fn quantity(text: &str, units: &[(&str, f64)]) -> Result<f64, String> {
    let number = |unit: &str| text.trim().strip_suffix(unit)?.trim().parse::<f64>().ok();
    let value = units.iter().find_map(|&(unit, size)| Some(number(unit)? * size));
    value.filter(|value| value.is_finite() && *value >= 0.0).ok_or_else(|| {
        let names: Vec<_> =
            units.iter().map(|unit| unit.0).filter(|name| !name.is_empty() && name.is_ascii()).collect();
        format!("expected a number, zero or more, and a unit: {}", names.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_read_with_their_units() {
        assert_eq!(["2mm", "0.2 cm", "0.002", "2e-3m"].map(length), [const { Ok(0.002) }; 4]);
        assert_eq!(time("2min"), Ok(Duration::from_secs(120)));
        assert_eq!(step_time("500us"), Ok(0.5));
        for wrong in ["2", "2mm", "-1ms", "nan ms", "infs", "2,5ms", ""] {
            assert!(step_time(wrong).is_err(), "{wrong}");
        }
    }
}
