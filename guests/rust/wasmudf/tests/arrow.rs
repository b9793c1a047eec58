//! Conversions to and from arrow-rs.
#![cfg(feature = "arrow")]

use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Decimal128Array, DictionaryArray, Int64Array, LargeStringArray, ListArray,
    NullArray, RecordBatch, StringArray,
};
use std::sync::Arc;
use wasmudf::{Batch, Column};

#[test]
fn a_column_goes_both_ways() {
    let array = Column::<str>::from([Some("a"), None, Some("ccc")]).slice(1..3).to_arrow();
    assert_eq!(*array, StringArray::from(vec![None, Some("ccc")]));
    let column = Column::<i64>::from_arrow(&Int64Array::from(vec![Some(1), None, Some(3)]).slice(1, 2)).unwrap();
    assert_eq!(column.iter().collect::<Vec<_>>(), [None, Some(3)]);
}

#[test]
fn an_array_outlives_its_column_on_another_thread() {
    let array = Column::<i64>::from([4_i64, 5]).to_arrow();
    std::thread::spawn(move || assert_eq!(*array, Int64Array::from(vec![4, 5]))).join().unwrap();
}

#[test]
fn every_slice_of_a_batch_survives() {
    let lists = [Some(vec![Some(1), None]), None, Some(vec![Some(3)])];
    let columns: [(_, ArrayRef); 5] = [
        ("flag", Arc::new(BooleanArray::from(vec![Some(true), None, Some(false)]))),
        ("text", Arc::new(StringArray::from(vec!["a", "", "ccc"]))),
        ("list", Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(lists))),
        ("price", Arc::new(Decimal128Array::from(vec![1, -2, 3]))),
        ("nothing", Arc::new(NullArray::new(3))),
    ];
    let whole = RecordBatch::try_from_iter(columns).unwrap();
    for (start, len) in [(0, 3), (1, 2), (2, 1), (1, 0)] {
        let part = whole.slice(start, len);
        assert_eq!(Batch::from_arrow(&part).unwrap().to_arrow(), part);
        assert_eq!(Batch::from_arrow(&whole).unwrap().slice(start..start + len).to_arrow(), part);
    }
}

#[test]
fn other_types_are_refused() {
    let error = |array: &dyn Array| Column::<i32>::from_arrow(array).unwrap_err().to_string();
    assert!(error(&Int64Array::from(vec![1])).contains("is int64, not int32"));
    assert!(error(&LargeStringArray::from(vec!["a"])).contains("cast it"));
    assert!(error(&DictionaryArray::<Int32Type>::from_iter(["a"])).contains("cast it"));
}
