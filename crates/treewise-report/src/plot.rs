//! Line plots, in the page's own colours.

use std::ops::Range;

use plotters::prelude::*;
use treewise_core::{Error, Result};

use super::page::{Page, count, text};

/// Mid tones that differ also to the colour-blind. Black stands for the colour of the page's text.
const COLOURS: [RGBColor; 6] = [
    RGBColor(47, 129, 247),
    RGBColor(224, 112, 26),
    RGBColor(26, 160, 120),
    RGBColor(190, 100, 190),
    RGBColor(140, 140, 140),
    RGBColor(190, 160, 20),
];
/// The margin to the left of the plotted area.
pub(super) const AXIS_WIDTH: u32 = 56;
const MAX_POINTS: usize = 200;
/// plotters puts ticks of our choosing only on whole numbers, so the x-axis has this many.
const STEPS: f64 = 100_000.0;

/// A name and its points. A line's position decides its colour, so a model keeps its own from plot to plot.
pub(super) type Line<'a> = (&'a str, Vec<(usize, f64)>);

/// The x-axis. Over a named one, y is a percentage.
#[derive(Clone, Copy)]
pub(super) enum Axis {
    Linear(&'static str),
    Logarithmic(&'static str),
    /// So many pixels without labels; the y-axis starts at 0 too.
    Pixels(u32),
}

impl Axis {
    fn position(self, x: usize) -> f64 {
        if let Self::Logarithmic(_) = self { (x as f64).ln() } else { x as f64 }
    }

    /// The ends of the axis and its ticks, for these sorted values.
    fn scale(self, xs: &[usize]) -> (Range<f64>, Vec<usize>) {
        let (first, last) = (xs[0], xs[xs.len() - 1]);
        let (low, high) = (self.position(first), self.position(last));
        let margin = if first < last { 0.05 * (high - low) } else { 1.0 };
        let mut ticks = xs.to_vec();
        match self {
            Self::Pixels(width) => return (0.0..f64::from(width), Vec::new()),
            Self::Linear(_) if xs.len() > 10 => {
                let round = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
                let step = round.into_iter().find(|step| (last - first) / step <= 8).unwrap_or(last);
                ticks = (first.next_multiple_of(step)..=last).step_by(step).collect();
            }
            _ => {}
        }
        // From the right, so that the largest keeps its label.
        ticks.reverse();
        ticks.dedup_by(|next, kept| self.position(*kept) - self.position(*next) < 1.9 * margin);
        (low - margin..high + margin, ticks)
    }
}

impl Page {
    /// Adds nothing if there are no points.
    pub(super) fn plot(&mut self, title: &str, x_axis: Axis, y_name: &str, lines: &[Line]) -> Result<()> {
        if lines.iter().all(|(_, points)| points.is_empty()) {
            return Ok(());
        }
        let mut svg = String::new();
        draw(&mut svg, x_axis, y_name, lines)
            .map_err(|cause| Error::Data(format!("cannot plot: {cause}")))?;
        self.html(format_args!("<figure class=\"plot\"><figcaption><b>{title}</b>"));
        for (number, (name, _)) in lines.iter().enumerate().filter(|(_, line)| !line.1.is_empty()) {
            let (RGBColor(red, green, blue), name) = (COLOURS[number % COLOURS.len()], text(name));
            self.html(format_args!("<span style=\"--line:rgb({red} {green} {blue})\">{name}</span>"));
        }
        self.html(format_args!("</figcaption>\n{}", svg.replace("#000000", "currentColor")));
        if lines.iter().any(|(_, points)| points.len() > MAX_POINTS) {
            self.left_out(format_args!("all but {MAX_POINTS} evenly spread points of a line"));
        }
        self.html("</figure>");
        Ok(())
    }
}

fn draw(svg: &mut String, axis: Axis, y_name: &str, lines: &[Line]) -> DrawResult<(), SVGBackend<'static>> {
    let points = || lines.iter().flat_map(|(_, points)| points);
    let mut xs: Vec<usize> = points().map(|point| point.0).collect();
    xs.sort_unstable();
    xs.dedup();
    let (ends, ticks) = axis.scale(&xs);
    let step_of = |x: usize| (STEPS * (axis.position(x) - ends.start) / (ends.end - ends.start)) as i32;
    let ys = || points().map(|point| point.1).filter(|y| y.is_finite());
    let (low, high) = (ys().reduce(f64::min).unwrap_or(0.0), ys().fold(0.0, f64::max));
    let margin = 0.06 * (high - low).max(8.0);
    let (size, below, y_range, x_name) = match axis {
        Axis::Pixels(width) => ((AXIS_WIDTH + width, 200), 0, low.min(0.0)..high + margin, ""),
        Axis::Linear(name) | Axis::Logarithmic(name) => {
            ((560, 320), 46, (low - margin).max(-0.1)..(high + margin).min(100.1), name)
        }
    };

    let area = SVGBackend::with_string(svg, size).into_drawing_area();
    let x_range = (0..STEPS as i32).with_key_points(ticks.iter().map(|&tick| step_of(tick)).collect());
    let mut chart = ChartBuilder::on(&area)
        .margin_top(8)
        .margin_bottom(8)
        .x_label_area_size(below)
        .y_label_area_size(AXIS_WIDTH)
        .build_cartesian_2d(x_range, y_range)?;
    let tick_at = |step: &i32| ticks.iter().find(|&&tick| step_of(tick) == *step).map(|&tick| count(tick));
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .axis_style(BLACK.mix(0.4))
        .label_style(("inherit", 16))
        .x_label_formatter(&|step| tick_at(step).unwrap_or_default())
        .y_labels(7)
        .y_label_formatter(&|y| ((y * 100.0).round() / 100.0).to_string())
        .x_desc(x_name)
        .y_desc(y_name)
        .draw()?;
    for (number, (_, line)) in lines.iter().enumerate().rev() {
        let (all, shown) = (line.len(), line.len().min(MAX_POINTS));
        let points = (0..shown).map(|index| line[index * (all - 1) / (shown - 1).max(1)]);
        let points = points.filter(|point| point.1.is_finite()).map(|(x, y)| (step_of(x), y));
        let has_dots = all <= 25 || matches!(axis, Axis::Pixels(_));
        let series = LineSeries::new(points, COLOURS[number % COLOURS.len()].filled().stroke_width(2));
        chart.draw_series(series.point_size(if has_dots { 3 } else { 0 }))?;
    }
    area.present()
}
