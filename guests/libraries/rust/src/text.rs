use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;
use wasmudf::export;

#[export]
fn nfkc(text: &str) -> String {
    text.nfkc().collect()
}

#[export]
fn graphemes(text: &str) -> u64 {
    text.graphemes(true).count() as u64
}

#[export]
fn levenshtein(a: &str, b: &str) -> u64 {
    strsim::levenshtein(a, b) as u64
}
