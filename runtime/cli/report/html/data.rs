//! What the page's script is given. `script/data.js` has the same types.

use backseat_lint::{Finding, SessionFacts, Work};
use backseat_model::{Counts, Level};
use backseat_session::judge::{Cause, Excerpt, Rules};
use serde::Serialize;
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::advice;
use crate::report::summary::Summary;
use crate::report::{Item, full_advice, words};

#[skip_serializing_none]
#[derive(Serialize)]
pub(super) struct Data<'a, Items> {
    pub version: &'static str,
    pub source: Source,
    /// The page counts findings itself, since it filters them. From this it takes what the run looked at.
    pub summary: Option<&'a Summary<'a>>,
    pub errors: Vec<&'a str>,
    pub sessions: Vec<PageSession<'a>>,
    pub principles: Vec<PagePrinciple<'a>>,
    /// A list of [`Card`].
    pub items: Items,
}

/// Where the findings come from.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Source {
    Sessions,
    Files,
    Journal,
}

#[skip_serializing_none]
#[derive(Default, Serialize)]
pub(super) struct PageSession<'a> {
    pub host: &'a str,
    pub session: &'a str,
    pub time: Option<String>,
    pub models: Vec<&'a str>,
    pub work: Vec<Minute<'a>>,
}

impl<'a> From<&'a SessionFacts> for PageSession<'a> {
    fn from(session: &'a SessionFacts) -> Self {
        Self {
            host: session.host,
            session: &session.id,
            time: session.time.clone(),
            models: session.models.iter().map(String::as_str).collect(),
            work: session.work.iter().map(Minute::from).collect(),
        }
    }
}

/// A minute, a model, and its checked and unchecked changes. There are many, so they have no keys.
#[derive(Serialize)]
pub(super) struct Minute<'a>(Option<i64>, Option<&'a str>, u64, u64);

impl<'a> From<&'a Work> for Minute<'a> {
    fn from(work: &'a Work) -> Self {
        let Counts { whole, partial, unseen, skipped } = work.changes;
        Self(work.minute, work.model.as_deref(), whole + partial, unseen + skipped)
    }
}

#[skip_serializing_none]
#[derive(Serialize)]
pub(super) struct PagePrinciple<'a> {
    id: &'a str,
    title: &'a str,
    summary: &'a str,
    level: Level,
    advice: Option<Vec<Value>>,
}

/// Every principle that is on. Only cards show advice, so one that has not fired goes without.
pub(super) fn principles(rules: &Rules, has_fired: impl Fn(&str) -> bool) -> Vec<PagePrinciple<'_>> {
    let on = rules.board().principles().iter();
    on.map(|principle| PagePrinciple {
        id: &principle.id,
        title: &principle.title,
        summary: &principle.summary,
        level: rules.level(&principle.id),
        advice: has_fired(&principle.id).then(|| advice::nodes(&full_advice(principle, rules))),
    })
    .collect()
}

/// One finding.
#[skip_serializing_none]
#[derive(Serialize)]
pub(super) struct Card {
    pub finding: Finding,
    pub subject: &'static str,
    /// What the hook did about it, if it is from the journal.
    pub action: Option<&'static str>,
    pub excerpt: Option<Excerpt>,
    pub numbered: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
}

impl From<Item> for Card {
    fn from(Item { finding, excerpt, numbered, steps, .. }: Item) -> Self {
        let (subject, steps) = (words::subject(&finding), steps.into_iter().map(Step::from).collect());
        Self { finding, subject, action: None, excerpt, numbered, steps }
    }
}

#[skip_serializing_none]
#[derive(Serialize)]
pub(super) struct Step {
    verb: &'static str,
    ending: Option<&'static str>,
    text: String,
    output: Option<String>,
    record: Option<u64>,
}

impl From<Cause> for Step {
    fn from(cause: Cause) -> Self {
        let (verb, ending) = (words::verb(&cause), words::ending(&cause));
        Self { verb, ending, text: cause.text, output: cause.output, record: cause.record }
    }
}
