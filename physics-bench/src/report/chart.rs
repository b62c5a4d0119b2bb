//! Line and bar charts as inline SVG.

use super::figure::{milliseconds, round_quantity};
use super::markup::{each, escape, keyed};

const WIDTH: f64 = 280.0;
const HEIGHT: f64 = 186.0;
/// The edges of the plot inside the picture.
const LEFT: f64 = 50.0;
const RIGHT: f64 = WIDTH - 14.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = HEIGHT - 20.0;
/// A log axis spans at most this many powers of ten. Anything smaller, zero too, lies on its lower edge.
const DECADES: f64 = 8.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Linear,
    Log,
}

/// One solver's curve.
pub struct Line {
    pub name: String,
    pub colour: &'static str,
    pub points: Vec<[f64; 2]>,
    /// Dots: where each is, what it says when pointed at, and whether it is ringed.
    pub marks: Vec<([f64; 2], String, bool)>,
}

pub struct Chart<'a> {
    pub title: &'a str,
    /// The scale and the unit, across and then up.
    pub axes: [(Scale, &'a str); 2],
    pub lines: Vec<Line>,
    /// Everything below this is shaded.
    pub tolerance: Option<f64>,
}

struct Axis {
    scale: Scale,
    /// The ends, as logarithms on a log axis.
    range: [f64; 2],
    pixels: [f64; 2],
    ticks: Vec<f64>,
}

impl Axis {
    fn new(scale: Scale, values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
        let high = values.iter().copied().reduce(f64::max).unwrap_or(0.0);
        let low = values.iter().copied().filter(|&value| scale == Scale::Linear || value > 0.0).fold(high, f64::min);
        let (range, ticks) = match scale {
            Scale::Linear => linear_ticks(low, high),
            Scale::Log if high > 0.0 => log_ticks(low.log10().max(high.log10() - DECADES), high.log10()),
            Scale::Log => log_ticks(-6.0, -3.0),
        };
        Self { scale, range, pixels, ticks }
    }

    fn pixel(&self, value: f64) -> f64 {
        let value = if self.scale == Scale::Log { value.max(0.0).log10() } else { value };
        let share = ((value - self.range[0]) / (self.range[1] - self.range[0])).clamp(0.0, 1.0);
        self.pixels[0] + share * (self.pixels[1] - self.pixels[0])
    }
}

/// Multiples of 1, 2 or 5 times a power of ten.
fn linear_ticks(low: f64, high: f64) -> ([f64; 2], Vec<f64>) {
    let (low, high) = if high - low > 1e-12 { (low, high) } else { (low - 1e-9, high + 1e-9) };
    let rough = (high - low) / 5.0;
    let power = 10f64.powf(rough.log10().floor());
    let gap = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= rough).unwrap_or(10.0) * power;
    let ticks = (0..7).map(|i| ((low / gap).ceil() + f64::from(i)) * gap).filter(|&tick| tick <= high + 1e-6 * gap);
    ([low, high], ticks.collect())
}

/// Powers of ten, with their multiples where the range is narrow.
fn log_ticks(low: f64, high: f64) -> ([f64; 2], Vec<f64>) {
    let margin = (0.06 * (high - low)).max((0.9 - (high - low)) / 2.0);
    let (low, high) = (low - margin, high + margin);
    let factors: &[f64] = match high - low {
        ..1.4 => &[1.0, 2.0, 5.0],
        ..2.4 => &[1.0, 3.0],
        _ => &[1.0],
    };
    let powers = (low.floor() as i32..=high.floor() as i32).filter(|power| high - low < 6.0 || power % 2 == 0);
    let ticks = powers.flat_map(|power| factors.iter().map(move |factor| factor * 10f64.powi(power)));
    ([low, high], ticks.filter(|tick| (low..=high).contains(&tick.log10())).collect())
}

impl Chart<'_> {
    /// Empty if there is nothing to draw.
    pub fn to_html(&self) -> String {
        let points =
            || self.lines.iter().flat_map(|line| line.points.iter().chain(line.marks.iter().map(|mark| &mark.0)));
        if points().next().is_none() {
            return String::new();
        }
        let x = Axis::new(self.axes[0].0, points().map(|point| point[0]), [LEFT, RIGHT]);
        let y = Axis::new(self.axes[1].0, points().map(|point| point[1]).chain(self.tolerance), [BOTTOM, TOP]);

        let mut svg = each(self.tolerance, |tolerance| {
            let (top, width) = (y.pixel(tolerance), RIGHT - LEFT);
            format!(r##"<rect x="{LEFT}" y="{top:.1}" width="{width}" height="{:.1}" fill="#eaf6ee"/>"##, BOTTOM - top)
        });
        let label = |tick: f64, unit| if tick == 0.0 { "0".into() } else { escape(&round_quantity(tick, unit)) };
        svg += &each(&x.ticks, |&tick| {
            let (at, label) = (x.pixel(tick), label(tick, self.axes[0].1));
            format!(r#"<path class="rule" d="M{at:.1} {TOP}V{BOTTOM}"/>"#) + &text(at, BOTTOM + 14.0, "middle", &label)
        });
        svg += &each(&y.ticks, |&tick| {
            let (at, label) = (y.pixel(tick), label(tick, self.axes[1].1));
            format!(r#"<path class="rule" d="M{LEFT} {at:.1}H{RIGHT}"/>"#) + &text(LEFT - 5.0, at + 3.5, "end", &label)
        });
        // The first solver is drawn last, so that it stays in sight where the curves agree.
        for Line { colour, points, marks, .. } in self.lines.iter().rev() {
            let points = each(points, |point| format!("{:.1},{:.1} ", x.pixel(point[0]), y.pixel(point[1])));
            svg += &format!(
                r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.5" stroke-linejoin="round"/>"#
            );
            svg += &each(marks, |(point, hint, is_ringed)| {
                let (cx, cy, hint) = (x.pixel(point[0]), y.pixel(point[1]), escape(hint));
                let (r, fill) = if *is_ringed { (4.5, "#fff") } else { (1.5, *colour) };
                format!(
                    r#"<circle cx="{cx:.1}" cy="{cy:.1}" r="{r}" fill="{fill}" stroke="{colour}" stroke-width="2"><title>{hint}</title></circle>"#
                )
            });
        }
        let drawn = self.lines.iter().filter(|line| !(line.points.is_empty() && line.marks.is_empty()));
        figure(self.title, HEIGHT, &svg, &each(drawn, |line| keyed(line.colour, &line.name)))
    }
}

/// A bar for each solver, split by its stages' milliseconds.
pub fn stage_bars(title: &str, bars: &[(&str, &[(String, f64)])]) -> String {
    const SHADES: [&str; 9] =
        ["#9ecae1", "#5b9bd0", "#c7b9e2", "#34486b", "#e9b872", "#8fc7a5", "#d98c8c", "#b8bec8", "#7d6b91"];
    let total = |stages: &[(String, f64)]| stages.iter().map(|stage| stage.1).sum::<f64>();
    let longest = bars.iter().map(|bar| total(bar.1)).fold(0.0, f64::max);
    let Some((_, names)) = bars.first().filter(|_| longest > 0.0) else { return String::new() };
    let row = 34.0;
    let svg = each(bars.iter().enumerate(), |(i, (solver, stages))| {
        let (top, mut left) = (TOP + row * i as f64, 0.0);
        let parts = each(stages.iter().zip(SHADES.iter().cycle()), |((stage, time), shade)| {
            let (x, width, hint) =
                (left, RIGHT * time / longest, format!("{}: {}", escape(stage), milliseconds(*time)));
            left += width;
            format!(
                r#"<rect x="{x:.1}" y="{}" width="{width:.1}" height="13" fill="{shade}"><title>{hint}</title></rect>"#,
                top + 13.0
            )
        });
        text(0.0, top + 9.0, "start", &format!("{}: {}", escape(solver), milliseconds(total(stages)))) + &parts
    });
    let legend = each(names.iter().zip(SHADES.iter().cycle()), |((stage, _), shade)| keyed(shade, stage));
    figure(title, TOP + row * bars.len() as f64, &svg, &legend)
}

fn text(x: f64, y: f64, anchor: &str, markup: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{markup}</text>"#)
}

fn figure(title: &str, height: f64, svg: &str, legend: &str) -> String {
    let title = escape(title);
    format!(
        r#"<figure><figcaption>{title}</figcaption><svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{title}">{svg}</svg><div class="legend">{legend}</div></figure>"#
    )
}
