//! Scores a window and a row by 1 − their Jensen-Shannon divergence in bits.
//!
//! That is no dot product, so the Bhattacharyya coefficient, which is one and ranks
//! much alike, finds the candidates, and `rescore` gives them their exact scores.
#[path = "../../../sdk/rust/postil.rs"]
mod postil;
use postil::{Matrix, Params, Plugin, Result, Similarity};

struct JensenShannon {
    depth: u32,
}

register!(similarity, JensenShannon);

impl Plugin for JensenShannon {
    const MANIFEST: &'static str = r#"
        "name": "jensen-shannon", "version": "1.0", "licence": "Apache-2.0",
        "summary": "1 minus the Jensen-Shannon divergence, for the best rows by Bhattacharyya",
        "params": [{"name": "depth", "type": "int", "default": 50, "min": 1, "max": 10000,
                    "summary": "the rows to re-score for each window"}]"#;

    fn new(params: &mut Params) -> Result<Self> {
        Ok(Self { depth: params.number() as u32 })
    }
}

/// The sum of the values, or a tiny number that leaves zeros as zeros.
fn mass(values: &[f32]) -> f32 {
    values.iter().sum::<f32>().max(f32::MIN_POSITIVE)
}

impl Similarity for JensenShannon {
    fn rows(&self, rows: &mut Matrix) -> Result<Vec<f32>> {
        self.windows(rows, &[]).map(|()| vec![])
    }

    fn windows(&self, windows: &mut Matrix, _notes: &[f32]) -> Result {
        for i in 0..windows.rows {
            let values = windows.row_mut(i).1;
            let total = mass(values);
            values.iter_mut().for_each(|v| *v = (*v / total).sqrt());
        }
        Ok(())
    }

    fn depth(&self) -> u32 {
        self.depth
    }

    /// Only shared words count: ½ Σ p·log₂((p+q)/p) + q·log₂((p+q)/q). A row is
    /// a distribution already.
    fn rescore(&self, rows: &Matrix, windows: &Matrix, best: &mut Matrix) -> Result {
        for i in 0..windows.rows {
            let (words, in_window) = windows.row(i);
            let window_mass = mass(in_window);
            let (found, scores) = best.row_mut(i);
            for (&row, score) in found.iter().zip(scores) {
                let (columns, in_row) = rows.row(row as usize);
                *score = 0.0;
                for (word, value) in words.iter().zip(in_window) {
                    let Ok(at) = columns.binary_search(word) else { continue };
                    let (p, q) = ((value / window_mass) as f64, in_row[at] as f64);
                    if p > 0.0 && q > 0.0 {
                        *score += ((p * ((p + q) / p).log2() + q * ((p + q) / q).log2()) / 2.0) as f32;
                    }
                }
            }
        }
        Ok(())
    }
}
