//! Postil's plugin ABI, version 1, for Rust. It needs no crates:
//!
//! ```text
//! rustc --edition 2021 --target wasm32-unknown-unknown --crate-type cdylib -O plugin.rs -o plugin.wasm
//! ```
//!
//! A plugin implements [`Plugin`] and the trait of its kind, and names both in
//! [`register!`]. Outputs start as zeros. A panic's message reaches the user.
#![allow(dead_code)] // a plugin uses one kind of the seven

pub type Result<T = ()> = std::result::Result<T, String>;

/// What every plugin has.
pub trait Plugin: Sized {
    /// The manifest's JSON members, but "abi" and "kind".
    const MANIFEST: &'static str;
    /// Makes the strategy from the values of its parameters, in the manifest's order.
    fn new(params: &mut Params) -> Result<Self>;
}

/// Says how much each word of a window counts.
pub trait Influence {
    /// Writes a weight for each position of each window, window after window.
    fn influence(&self, windows: &[Window], weights: &mut [f32]) -> Result;
}

/// Transforms values so that their dot product is the score.
pub trait Similarity {
    /// Transforms the whole matrix in place, and returns notes for `windows`.
    fn rows(&self, rows: &mut Matrix) -> Result<Vec<f32>>;
    /// Transforms a batch of windows in place, each on its own.
    fn windows(&self, windows: &mut Matrix, notes: &[f32]) -> Result;
    /// How many rows to find for each window and hand to `rescore`; 0 for none.
    fn depth(&self) -> u32 {
        0
    }
    /// Overwrites the scores of each window's best rows. Nothing is transformed.
    fn rescore(&self, _rows: &Matrix, _windows: &Matrix, _best: &mut Matrix) -> Result {
        Err("depth is above 0, but the plugin has no rescore".into())
    }
}

/// Says how much each word counts in the target's domain.
pub trait Weighting {
    fn weigh(&self, vocabulary: &Vocabulary, weights: &mut [f32]) -> Result;
}

/// Writes the distance from row i of `a` to row j of `b` into `out.row_mut(i)[j]`.
pub trait Distance {
    fn distances(&self, a: &Dense, b: &Dense, out: &mut Dense) -> Result;
}

/// Writes how much of source topic i goes to target topic j into `mapping.row_mut(i)[j]`.
pub trait Alignment {
    fn align(&self, source: &Dense, target: &Dense, mapping: &mut Dense) -> Result;
}

/// Writes a weight for each source document, 0 to drop it.
pub trait Pruner {
    fn prune(&self, source: &Documents, target: &Documents, weights: &mut [f32]) -> Result;
}

/// Gives advice on which Postil retrains.
pub trait Adapter {
    fn adapt(&self, situation: &Situation) -> Result<Advice>;
    /// How often to ask for advice.
    fn rounds(&self) -> u32 {
        1
    }
}

/// A window of `size` words, whose span covers `start..end`.
#[repr(C)]
pub struct Window {
    pub size: u32,
    pub start: u32,
    pub end: u32,
}

/// A dense matrix, row after row.
pub struct Dense<'a> {
    pub rows: usize,
    pub width: usize,
    pub values: &'a mut [f32],
}

impl Dense<'_> {
    pub fn row(&self, i: usize) -> &[f32] {
        &self.values[i * self.width..][..self.width]
    }
    pub fn row_mut(&mut self, i: usize) -> &mut [f32] {
        &mut self.values[i * self.width..][..self.width]
    }
}

/// A sparse matrix in compressed rows. A row's columns ascend.
pub struct Matrix<'a> {
    pub rows: usize,
    pub width: usize,
    pub offsets: &'a [u32],
    pub columns: &'a [u32],
    pub values: &'a mut [f32],
}

impl Matrix<'_> {
    /// The columns and values of row i.
    pub fn row(&self, i: usize) -> (&[u32], &[f32]) {
        let entries = self.offsets[i] as usize..self.offsets[i + 1] as usize;
        (&self.columns[entries.clone()], &self.values[entries])
    }
    pub fn row_mut(&mut self, i: usize) -> (&[u32], &mut [f32]) {
        let entries = self.offsets[i] as usize..self.offsets[i + 1] as usize;
        (&self.columns[entries.clone()], &mut self.values[entries])
    }
}

/// How a corpus of `size` documents uses each word.
pub struct Usage<'a> {
    pub size: u32,
    pub counts: &'a [u32],
    pub documents: &'a [u32],
}

pub struct Vocabulary<'a> {
    pub words: Vec<&'a str>,
    pub source: Usage<'a>,
    pub target: Usage<'a>,
}

/// A row for each document: its topics, its word counts, and the nearest documents
/// of the other corpus with their distances.
pub struct Documents<'a> {
    pub topics: Dense<'a>,
    pub terms: Matrix<'a>,
    pub nearest: Matrix<'a>,
}

/// A row for each window: its values, its labels' strengths, and its document.
pub struct Examples<'a> {
    pub windows: Matrix<'a>,
    pub labels: Matrix<'a>,
    pub documents: &'a [u32],
}

pub struct Situation<'a> {
    pub seed: u64,
    pub round: u32,
    pub columns: Vec<&'a str>,
    pub labels: Vec<&'a str>,
    pub source: Examples<'a>,
    pub target: Examples<'a>,
}

/// A part left empty changes nothing.
#[derive(Default)]
pub struct Advice {
    /// One for each source window.
    pub source_weights: Vec<f32>,
    /// Target windows by labels.
    pub target_labels: Rows,
    /// Columns by new columns.
    pub new_columns: Rows,
    /// One for each label.
    pub bias: Vec<f32>,
}

/// A sparse matrix to return: (column, value) for each entry of each row.
#[derive(Default)]
pub struct Rows {
    pub width: usize,
    pub rows: Vec<Vec<(u32, f32)>>,
}

/// Reads the parameters, one after the other.
pub struct Params(abi::Record);

impl Params {
    /// The next parameter, a float, an int, or a bool as 0 or 1.
    pub fn number(&mut self) -> f64 {
        self.0.value().0
    }
    /// The next parameter, a string or a file.
    pub fn bytes(&mut self) -> &'static [u8] {
        self.0.value().1
    }
}

/// Writes a line to Postil's log.
pub fn log(line: &str) {
    #[link(wasm_import_module = "postil")]
    extern "C" {
        #[link_name = "log"]
        fn host_log(text: *const u8, size: usize);
    }
    unsafe { host_log(line.as_ptr(), line.len()) }
}

/// Exports a plugin: `register!(influence, MyType);`. The module must be named `postil`.
#[macro_export]
macro_rules! register {
    (influence, $t:ty) => { $crate::register!(@ influence, $t, influence); };
    (similarity, $t:ty) => { $crate::register!(@ similarity, $t, rows windows rescore; depth); };
    (weighting, $t:ty) => { $crate::register!(@ weighting, $t, weigh); };
    (distance, $t:ty) => { $crate::register!(@ distance, $t, distances); };
    (alignment, $t:ty) => { $crate::register!(@ alignment, $t, align); };
    (pruner, $t:ty) => { $crate::register!(@ pruner, $t, prune); };
    (adapter, $t:ty) => { $crate::register!(@ adapter, $t, adapt; rounds); };
    (@ $kind:ident, $t:ty, $($call:ident)* $(; $ask:ident)?) => {
        const _: () = {
            use $crate::postil::abi;
            thread_local!(static STRATEGY: std::cell::OnceCell<$t> = const { std::cell::OnceCell::new() });
            #[no_mangle]
            extern "C" fn manifest() -> u32 {
                abi::manifest::<$t>(stringify!($kind))
            }
            #[no_mangle]
            extern "C" fn alloc(size: usize) -> u32 {
                vec![0u64; size / 8 + 1].leak().as_ptr() as u32
            }
            #[no_mangle]
            extern "C" fn configure(record: abi::Record) -> u32 {
                abi::status(abi::configure::<$t>(record).map(|s| STRATEGY.with(|cell| drop(cell.set(s)))))
            }
            $(#[no_mangle]
            extern "C" fn $call(mut record: abi::Record) -> u32 {
                STRATEGY.with(|s| abi::status(abi::$call(s.get().unwrap(), &mut record)))
            })*
            $(#[no_mangle]
            extern "C" fn $ask() -> u32 {
                STRATEGY.with(|s| s.get().unwrap().$ask())
            })?
        };
    };
}

/// What `register!` calls.
#[doc(hidden)]
pub mod abi {
    use super::*;

    /// A cursor in the 32-bit words of a call's argument, which only the host makes.
    #[repr(transparent)]
    pub struct Record(*mut u32);

    impl Record {
        fn next(&mut self) -> &mut u32 {
            let word = self.0;
            self.0 = word.wrapping_add(1);
            unsafe { &mut *word }
        }
        fn word(&mut self) -> u32 {
            *self.next()
        }
        fn long(&mut self) -> u64 {
            self.word() as u64 | (self.word() as u64) << 32
        }
        fn items<T>(&mut self, count: u32) -> &'static mut [T] {
            unsafe { std::slice::from_raw_parts_mut(self.word() as *mut T, count as usize) }
        }
        fn list<T>(&mut self) -> &'static mut [T] {
            let count = self.word();
            self.items(count)
        }
        pub(super) fn value(&mut self) -> (f64, &'static [u8]) {
            let (number, at, size) = (f64::from_bits(self.long()), self.word(), self.word());
            (number, unsafe { std::slice::from_raw_parts(at as *const u8, size as usize) })
        }
        fn dense(&mut self) -> Dense<'static> {
            let (rows, width) = (self.word(), self.word());
            Dense { rows: rows as usize, width: width as usize, values: self.items(rows * width) }
        }
        fn matrix(&mut self) -> Matrix<'static> {
            let (rows, width) = (self.word() as usize, self.word() as usize);
            let offsets: &[u32] = self.items(rows as u32 + 1);
            Matrix { rows, width, offsets, columns: self.items(offsets[rows]), values: self.items(offsets[rows]) }
        }
        fn strings(&mut self) -> Vec<&'static str> {
            let count = self.word();
            let offsets: &[u32] = self.items(count + 1);
            let bytes: &[u8] = self.items(offsets[count as usize]);
            let text = |at: &[u32]| std::str::from_utf8(&bytes[at[0] as usize..at[1] as usize]).unwrap_or("");
            offsets.windows(2).map(text).collect()
        }
        fn usage(&mut self, words: u32) -> Usage<'static> {
            Usage { size: self.word(), counts: self.items(words), documents: self.items(words) }
        }
        fn documents(&mut self) -> Documents<'static> {
            Documents { topics: self.dense(), terms: self.matrix(), nearest: self.matrix() }
        }
        fn examples(&mut self) -> Examples<'static> {
            let (windows, labels) = (self.matrix(), self.matrix());
            Examples { documents: self.items(windows.rows as u32), windows, labels }
        }
        // The host discards the instance after a call that returns arrays, so nothing leaks.
        fn put<T>(&mut self, items: Vec<T>) {
            *self.next() = items.leak().as_ptr() as u32;
        }
        fn put_floats(&mut self, values: Vec<f32>) {
            *self.next() = values.len() as u32;
            self.put(values);
        }
        fn put_rows(&mut self, m: Rows) {
            let mut offsets = vec![0u32];
            for row in &m.rows {
                offsets.push(offsets[offsets.len() - 1] + row.len() as u32);
            }
            *self.next() = m.rows.len() as u32;
            *self.next() = m.width as u32;
            let (columns, values): (Vec<u32>, Vec<f32>) = m.rows.into_iter().flatten().unzip();
            self.put(offsets);
            self.put(columns);
            self.put(values);
        }
    }

    fn terminated(text: String) -> u32 {
        (text + "\0").leak().as_ptr() as u32
    }

    pub fn status(result: Result) -> u32 {
        result.map_or_else(terminated, |()| 0)
    }

    pub fn manifest<P: Plugin>(kind: &str) -> u32 {
        terminated(format!(r#"{{"abi": 1, "kind": "{kind}", {}}}"#, P::MANIFEST))
    }

    pub fn configure<P: Plugin>(r: Record) -> Result<P> {
        std::panic::set_hook(Box::new(|info| log(&format!("panic: {}", info.to_string().replace('\n', " ")))));
        P::new(&mut Params(r))
    }

    pub fn influence(s: &impl Influence, r: &mut Record) -> Result {
        s.influence(r.list(), r.list())
    }

    pub fn rows(s: &impl Similarity, r: &mut Record) -> Result {
        s.rows(&mut r.matrix()).map(|notes| r.put_floats(notes))
    }

    pub fn windows(s: &impl Similarity, r: &mut Record) -> Result {
        s.windows(&mut r.matrix(), r.list())
    }

    pub fn rescore(s: &impl Similarity, r: &mut Record) -> Result {
        s.rescore(&r.matrix(), &r.matrix(), &mut r.matrix())
    }

    pub fn weigh(s: &impl Weighting, r: &mut Record) -> Result {
        let words = r.strings();
        let count = words.len() as u32;
        s.weigh(&Vocabulary { words, source: r.usage(count), target: r.usage(count) }, r.list())
    }

    pub fn distances(s: &impl Distance, r: &mut Record) -> Result {
        s.distances(&r.dense(), &r.dense(), &mut r.dense())
    }

    pub fn align(s: &impl Alignment, r: &mut Record) -> Result {
        s.align(&r.dense(), &r.dense(), &mut r.dense())
    }

    pub fn prune(s: &impl Pruner, r: &mut Record) -> Result {
        s.prune(&r.documents(), &r.documents(), r.list())
    }

    pub fn adapt(s: &impl Adapter, r: &mut Record) -> Result {
        let advice = s.adapt(&Situation {
            seed: r.long(),
            round: r.word(),
            columns: r.strings(),
            labels: r.strings(),
            source: r.examples(),
            target: r.examples(),
        })?;
        r.put_floats(advice.source_weights);
        r.put_rows(advice.target_labels);
        r.put_rows(advice.new_columns);
        r.put_floats(advice.bias);
        Ok(())
    }
}
