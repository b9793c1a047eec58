//! Audits software versions with the `semver` crate, where comparing text would put 1.9 after 1.10.

use semver::{Error, Version, VersionReq};
use wasmudf::{Column, Context, Row, State, Text, Value, export};

/// Whether each version meets a requirement such as ">=1.2, <2". It is null for text that is no version.
#[export]
fn satisfies(version: Column<str>, requirement: &str) -> Result<Column<bool>, Error> {
    let requirement = VersionReq::parse(requirement)?; // Once for each batch, not each row.
    Ok(version.iter().map(|text| Some(requirement.matches(&Version::parse(text?).ok()?))).collect())
}

/// The newest version that is not a pre-release, or null if there is none.
#[export]
fn newest(version: impl Iterator<Item = Text>) -> Result<Option<String>, Error> {
    let mut newest = None;
    for text in version {
        newest = newest.max(Some(Version::parse(&text)?).filter(|version| version.pre.is_empty()));
    }
    Ok(newest.map(|version| version.to_string()))
}

#[derive(Default, State)]
struct Rollbacks {
    running: Value<String>,
}

#[derive(Row)]
struct Deployment {
    version: Text,
}

#[derive(Debug, PartialEq, Row)]
struct Rollback<'a> {
    service: &'a str,
    from: String,
    to: Text,
}

/// Gives a row for each deployment of an older version than the service was running.
#[export]
impl Rollbacks {
    fn rows<'a>(
        &mut self,
        _: &Context,
        service: &'a str,
        deployments: impl Iterator<Item = Deployment>,
    ) -> Result<Vec<Rollback<'a>>, Error> {
        let mut rollbacks = Vec::new();
        for Deployment { version } in deployments {
            let (deployed, running) = (Version::parse(&version)?, self.running.get());
            self.running.set(version.to_string());
            if let Some(from) = running
                && deployed.cmp_precedence(&Version::parse(&from)?).is_lt()
            {
                rollbacks.push(Rollback { service, from, to: version });
            }
        }
        Ok(rollbacks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pre_release_meets_no_plain_requirement() {
        let met = satisfies(Column::from(["1.10.0", "1.11.0-rc.1"]), "^1.9").unwrap();
        assert_eq!(met.non_null().collect::<Vec<_>>(), [true, false]);
    }

    #[test]
    fn a_rollback_is_found_across_calls() {
        let mut api = Rollbacks::default();
        let mut deploy = |version: &str| {
            api.rows(&Context::default(), "api", [Deployment { version: version.into() }].into_iter()).unwrap()
        };
        assert_eq!(deploy("1.10.0"), []);
        assert_eq!(deploy("1.9.0"), [Rollback { service: "api", from: "1.10.0".into(), to: "1.9.0".into() }]);
    }
}
