use crate::Result;
use wasmudf::export;

#[export]
fn regex_find(text: &str, pattern: &str) -> Result<Option<String>> {
    Ok(regex::Regex::new(pattern)?.find(text).map(|found| found.as_str().to_owned()))
}

#[export]
fn json_at(json: &str, pointer: &str) -> Result<Option<String>> {
    Ok(serde_json::from_str::<serde_json::Value>(json)?.pointer(pointer).map(ToString::to_string))
}

#[export]
fn url_join(base: &str, link: &str) -> Result<String> {
    Ok(url::Url::parse(base)?.join(link)?.into())
}

#[export]
fn browser(agent: &str) -> Option<String> {
    woothee::parser::Parser::new().parse(agent).map(|b| format!("{} {} on {}", b.name, b.version, b.os))
}

#[export]
fn phone_e164(number: &str, country: &str) -> Result<String> {
    Ok(phonenumber::parse(Some(country.parse()?), number)?.format().mode(phonenumber::Mode::E164).to_string())
}
