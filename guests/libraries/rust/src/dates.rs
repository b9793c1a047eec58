use crate::Result;
use chrono::{DateTime, Datelike, NaiveDate, Utc};
use wasmudf::export;

#[export]
fn chrono_weekday(date: &str) -> Result<String> {
    Ok(NaiveDate::parse_from_str(date, "%d %b %Y")?.format("%A").to_string())
}

#[export]
fn chrono_is_past(year: i32) -> bool {
    year < Utc::now().year()
}

#[export]
fn chrono_tz_local(time: &str, zone: &str) -> Result<String> {
    Ok(DateTime::parse_from_rfc3339(time)?.with_timezone(&zone.parse::<chrono_tz::Tz>()?).to_rfc3339())
}

#[export]
fn jiff_local(time: &str, zone: &str) -> Result<String> {
    Ok(time.parse::<jiff::Timestamp>()?.in_tz(zone)?.strftime("%FT%T%:z").to_string())
}
