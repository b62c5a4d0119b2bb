//! Numbers as people like to read them.

/// Three significant digits.
pub fn number(value: f64) -> String {
    let size = value.abs();
    if size == 0.0 {
        "0".into()
    } else if !(1e-3..1e6).contains(&size) {
        format!("{value:.1e}")
    } else {
        let decimals = (2.0 - (size * 1.0005).log10().floor()).max(0.0) as usize;
        format!("{value:.decimals$}")
    }
}

/// A number with its unit, which takes a prefix where one helps: `2.50 mm`.
pub fn quantity(value: f64, unit: &str) -> String {
    let (scaled, unit) = prefixed(value, unit);
    format!("{} {unit}", number(scaled)).trim_end().into()
}

/// As [`quantity`], without zeros after the point: for round numbers, such as a tolerance or the ticks of an axis.
pub fn round_quantity(value: f64, unit: &str) -> String {
    let (scaled, unit) = prefixed(value, unit);
    let digits = number(scaled).replace(".0e", "e");
    let has_zeros = digits.contains('.') && !digits.contains('e');
    let digits = if has_zeros { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    format!("{digits} {unit}").trim_end().into()
}

pub fn milliseconds(value: f64) -> String {
    quantity(value / 1000.0, "s")
}

fn prefixed(value: f64, unit: &str) -> (f64, String) {
    const PREFIXES: [&str; 7] = ["n", "µ", "m", "", "k", "M", "G"];
    let largest = match unit {
        "s" | "m/s" => 0.0,
        "m" => 1.0,
        "N" | "J" => 3.0,
        _ => return (value, unit.into()),
    };
    let thousands =
        if value == 0.0 { 0.0 } else { ((value.abs() * 1.0005).log10() / 3.0).floor().clamp(-3.0, largest) };
    (value / 1000f64.powf(thousands), format!("{}{unit}", PREFIXES[(thousands + 3.0) as usize]))
}

/// `1 body`, `2 bodies`.
pub fn count(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    match &Vec::from_iter(words)[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        few => few.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_take_the_prefix_that_suits_them() {
        assert_eq!(quantity(0.0025, "m"), "2.50 mm");
        assert_eq!(quantity(0.000_999_9, "m"), "1.00 mm");
        assert_eq!(quantity(-98_100.0, "N"), "-98.1 kN");
        assert_eq!(quantity(0.0, "m"), "0 m");
        assert_eq!(quantity(0.000_02, "%"), "2.0e-5 %");
        assert_eq!(round_quantity(100.0, ""), "100");
        assert_eq!(round_quantity(0.01, "m"), "10 mm");
        assert_eq!(milliseconds(0.0123), "12.3 µs");
    }
}
