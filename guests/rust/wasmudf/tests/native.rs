//! Views, state and exported functions, used with no host.

use std::collections::BTreeMap;
use wasmudf::{Batch, Binary, Column, Context, List, Map, Row, Rows, Text, Timestamp, Value};

#[derive(Clone, Debug, PartialEq, Row)]
struct Order {
    id: i64,
    note: Option<Text>,
    tags: Vec<String>,
    sizes: BTreeMap<u8, [f32; 2]>,
}

fn orders() -> Vec<Order> {
    vec![
        Order {
            id: 1,
            note: Some("rush".into()),
            tags: vec!["a".into(), "bc".into()],
            sizes: [(3, [1.0, 2.5])].into(),
        },
        Order { id: 2, note: None, tags: Vec::new(), sizes: BTreeMap::new() },
    ]
}

#[test]
fn a_sliced_column_keeps_its_nulls() {
    let part = (0..20_i64).map(|n| (n % 3 != 0).then_some(n)).collect::<Column<i64>>().slice(7..11);
    assert_eq!(part.iter().collect::<Vec<_>>(), [Some(7), Some(8), None, Some(10)]);
    assert_eq!((part.values(), part.null_count()), (&[7, 8, 0, 10][..], 1));
    let masked = Column::<f64>::from([1.0, 2.0, 3.0, 4.0]).with_nulls_of(&part);
    assert_eq!(masked.non_null().collect::<Vec<_>>(), [1.0, 2.0, 4.0]);
}

#[test]
#[should_panic(expected = "no row 1 in a column of 1")]
fn a_row_past_the_slice_panics() {
    Column::<str>::from(["a", "b"]).slice(0..1).get(1);
}

#[test]
fn rows_come_back_as_they_went_in() {
    let rows: Rows<Order> = orders().into_iter().collect();
    assert_eq!(Rows::<Order>::from_columns(rows.columns()).iter().collect::<Vec<_>>(), orders());
    let note = rows.into_iter().next().and_then(|order| order.note);
    assert_eq!(note.as_deref(), Some("rush"), "a Text outlives its rows");
}

#[derive(Clone, Debug, PartialEq, Row)]
struct Part {
    small: i8,
    flag: bool,
    text: Text,
    bytes: Binary,
}

#[derive(Clone, Debug, PartialEq, Row)]
struct Whole {
    part: Part,
    maybe: Option<Part>,
    many: Vec<Part>,
}

/// Fields are counted late, so nulls must find their place among them as the buffers grow.
#[test]
fn fields_of_every_length_stay_in_step_with_nulls() {
    let part = |n: usize| Part {
        small: n as i8,
        flag: n.is_multiple_of(3),
        text: ('0'..).take(n % 41).collect::<String>().into(),
        bytes: (0..n % 37).map(|i| (n + i) as u8).collect::<Vec<_>>().into(),
    };
    let whole = |n| Whole { part: part(n), maybe: (n % 13 > 1).then(|| part(n)), many: (0..n % 4).map(part).collect() };
    let rows: Rows<Whole> = (0..3000).map(whole).collect();
    assert!(rows.iter().eq((0..3000).map(whole)));
    let parts: Rows<Part> = (0..5).map(part).collect();
    assert_eq!(parts.columns().3.get(2), Some(&[2, 3][..]));
}

#[test]
fn a_batch_checks_names_types_and_lengths() {
    let batch = Batch::from(orders().into_iter().collect::<Rows<_>>()).slice(1..2);
    let error = |result: Result<Column<f64>, wasmudf::SchemaError>| result.unwrap_err().to_string();
    assert_eq!(error(batch.column("price")), r#"there is no column "price""#);
    assert_eq!(error(batch.column("id")), r#"column "id" is int64, not float64"#);
    assert!(batch.with_column("price", Column::<f64>::from([1.0, 2.0])).is_err());
    let priced = batch.with_column("price", Column::<f64>::from([9.5])).unwrap();
    assert_eq!(priced.column::<i64>("id").unwrap().values(), [2]);
    assert_eq!(priced.column::<f64>("price").unwrap().values(), [9.5]);
}

#[derive(Debug, PartialEq, Row)]
struct Point {
    x: i64,
    y: i64,
}

#[test]
fn a_batch_does_not_swap_the_fields_of_a_struct() {
    #[derive(Row)]
    struct Flipped {
        y: i64,
        x: i64,
    }
    let batch = Batch::new(1).with_column("p", Column::from([Flipped { y: 1, x: 2 }])).unwrap();
    let error = batch.column::<Point>("p").unwrap_err().to_string();
    assert_eq!(error, r#"column "p" is (y int64, x int64), not (x int64, y int64)"#);
}

#[test]
fn a_batch_does_not_read_a_nested_null_as_zero() {
    #[derive(Row)]
    struct Loose {
        x: Option<i64>,
        y: i64,
    }
    let lists = [vec![Some(Loose { x: Some(1), y: 2 }), None], vec![], vec![Some(Loose { x: None, y: 3 })]].map(Some);
    let batch = Batch::new(3).with_column("v", Column::from(lists)).unwrap();
    let error = batch.column::<Vec<Option<Point>>>("v").unwrap_err().to_string();
    assert_eq!(error, r#"column "v" has a null for "x": make that an Option"#);

    // Neither a null outside the slice counts, nor one behind a null struct.
    let part = batch.slice(0..2);
    assert_eq!(part.column::<Vec<Option<Point>>>("v").unwrap().get(0), Some(vec![Some(Point { x: 1, y: 2 }), None]));
    let error = part.column::<Vec<Point>>("v").unwrap_err().to_string();
    assert_eq!(error, r#"column "v" has a null for "item": make that an Option"#);
}

#[test]
#[should_panic(expected = r#"the column for "y" has a null"#)]
fn a_null_for_a_plain_field_panics() {
    Rows::<Point>::from_columns((Column::from([1_i64]), Column::from([None::<i64>])));
}

#[test]
fn a_value_holds_nested_types() {
    let mut value = Value::default();
    for order in orders() {
        value.set(order.clone());
        assert_eq!(value.get(), Some(order));
    }
    value.clear();
    assert_eq!(value.get(), None);
}

#[test]
fn a_list_keeps_its_order() {
    let mut list = List::default();
    (0..300_i32).rev().for_each(|n| list.push(n));
    assert!(list.iter().eq((0..300).rev()));
    list.clear();
    assert!(list.is_empty());
}

#[test]
fn a_map_goes_by_encoded_keys() {
    let mut map = Map::<String, i64>::default();
    [("aa", 1), ("b", 2), ("c", 3), ("b", 4)].into_iter().for_each(|(key, value)| map.insert(key, value));
    map.remove("c");
    assert_eq!((map.get("b"), map.get("c")), (Some(4), None));
    assert_eq!(map.iter().collect::<Vec<_>>(), [("b".into(), 4), ("aa".into(), 1)]);
}

#[test]
fn timers_are_whole_milliseconds_and_ascend() {
    let ctx = Context::default();
    [5000, -1, 5999, 2000].into_iter().for_each(|micros| ctx.set_timer(Timestamp { micros }));
    ctx.delete_timer(Timestamp { micros: 2500 });
    assert_eq!(ctx.timers().map(Timestamp::millis).collect::<Vec<_>>(), [-1, 5]);
}

#[derive(Debug, PartialEq, Row)]
struct Letter {
    #[wasmudf(to_bytes = Self::pack, from_bytes = |bytes| String::from_utf8_lossy(bytes).parse())]
    letter: char,
}

impl Letter {
    fn pack(letter: &char) -> Result<Vec<u8>, &'static str> {
        if letter.is_alphabetic() { Ok(letter.to_string().into()) } else { Err("no letter") }
    }
}

#[test]
fn a_field_as_bytes_is_binary_in_columns_and_state() {
    let (column,) = Rows::from_iter([Letter { letter: 'é' }]).columns();
    assert_eq!(column.get(0), Some("é".as_bytes()));

    let mut value = Value::default();
    value.set(Letter { letter: 'é' });
    assert_eq!(value.get(), Some(Letter { letter: 'é' }));
}

#[test]
#[should_panic(expected = "cannot write the field letter as bytes: no letter")]
fn an_error_from_to_bytes_panics() {
    Rows::from_iter([Letter { letter: '1' }]);
}

#[test]
#[should_panic(expected = "cannot read the field letter from its bytes: too many characters")]
fn an_error_from_from_bytes_panics() {
    Rows::<Letter>::from_columns((Column::from([b"ab".as_slice()]),)).into_iter().next();
}
