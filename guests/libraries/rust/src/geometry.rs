use crate::Result;
use geo::{Contains, Distance, Haversine, Point, coord, polygon};
use wasmudf::export;

#[export]
fn km_from_origin(lon: f64, lat: f64) -> i64 {
    (Haversine.distance(Point::new(0.0, 0.0), Point::new(lon, lat)) / 1000.0).round() as i64
}

#[export]
fn in_triangle(x: f64, y: f64) -> bool {
    polygon![(x: 0.0, y: 0.0), (x: 80.0, y: 0.0), (x: 0.0, y: 80.0)].contains(&Point::new(x, y))
}

#[export]
fn geohash_of(lon: f64, lat: f64) -> Result<String> {
    Ok(geohash::encode(coord! { x: lon, y: lat }, 5)?)
}
