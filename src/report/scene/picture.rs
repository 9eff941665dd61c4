//! A picture as its model draws it.

use ndarray::{Array2, Array3};

use super::Scene;
use crate::data::Layout;
use crate::plot::{Content, Figure, Picture};

/// The longest side of the picture in a figure.
const FIGURE_SIDE: usize = 256;
const PIXELS_AT_ONCE: usize = 1 << 16;

impl Scene {
    pub(super) fn picture(&self) -> Option<Figure> {
        let picture = self.fitted_picture(FIGURE_SIDE)?;
        Some(Figure::new("Fitted picture", Content::Pictures(vec![picture])))
    }

    /// The model's picture, shrunk to `longest_side` if it is larger; `None` for other data.
    pub(in crate::report) fn fitted_picture(&self, longest_side: usize) -> Option<Picture> {
        let Layout::Picture { width, height } = self.data.layout else { return None };
        let stride = width.max(height).div_ceil(longest_side).max(1);
        let (width, height) = (width.div_ceil(stride), height.div_ceil(stride));
        let scalings = [self.inputs.first()?.scaling, self.inputs.get(1)?.scaling];
        let mut levels = Vec::new();
        for first in (0..width * height).step_by(PIXELS_AT_ONCE) {
            let pixels = PIXELS_AT_ONCE.min(width * height - first);
            let x = Array2::from_shape_fn((pixels, 2), |(pixel, input)| {
                let place = [(first + pixel) % width, (first + pixel) / width];
                scalings[input].encode((stride * place[input]) as f64)
            });
            levels
                .extend(self.predict(x.view())?.iter().map(|level| (255.0 * level).round() as u8));
        }
        let pixels =
            Array3::from_shape_vec((height, width, self.data.encoding.outputs()), levels).ok()?;
        // Levels run from 0 to 1, so the peak signal is 1.
        let caption = self.test_mse.map(|mse| format!("PSNR {:.1} dB", -10.0 * mse.log10()));
        Some(Picture { caption: caption.unwrap_or_default(), pixels })
    }
}
