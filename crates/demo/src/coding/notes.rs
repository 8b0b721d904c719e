//! The memos and Slack threads in which policy is set.

use books::{Date, Period, day_number};
use serde_json::json;

use crate::Document;
use crate::chart::Gl;
use crate::world::World;

const OWNER: &str = "Financial Controller";

#[derive(Clone, Copy, Debug)]
pub enum Writer {
    Owner,
    Clerk,
}

/// Names the owner of the policy, and lists who writes on Slack.
pub fn people(world: &mut World) {
    world.policy.push(format!("owners = [\"{OWNER}\"]"));
    let users = json!([{"id": "Owner", "real_name": OWNER}, {"id": "Clerk", "real_name": "Accounts Clerk"}]);
    world.documents.push(Document {
        period: world.plan.first,
        path: "slack/users.json".into(),
        text: users.to_string(),
    });
}

pub(super) fn fill(world: &World, wording: &str, vendor: &str, from: Gl, to: Gl, month: Period) -> String {
    let short = vendor.split(' ').take(2).collect::<Vec<_>>().join(" ");
    let (from, to, month) =
        (world.chart.account(from), world.chart.account(to), month.first_day().strftime("%B").to_string());
    let values: [(_, &str); 6] = [
        ("{vendor}", vendor),
        ("{short}", &short),
        ("{from}", &from.code),
        ("{to}", &to.code),
        ("{to_name}", &to.name),
        ("{month}", &month),
    ];
    values.into_iter().fold(wording.into(), |text, (name, value)| text.replace(name, value))
}

fn topic(world: &World) -> &'static str {
    world.scenario().trim_start_matches("coding/")
}

pub(super) fn memo(world: &mut World, month: Period, text: &str) {
    let text =
        format!("# Notes on the {month} close\n\nAuthor: {OWNER}\n\n- The bank agreed without adjustment.\n- {text}\n");
    world.documents.push(Document { period: month, path: format!("memos/{month}-{}.md", topic(world)), text });
}

pub(super) fn thread(world: &mut World, day: Date, messages: &[(Writer, &str)]) {
    let noon = i64::from(day_number(day) + 4) * 86_400 + 43_200;
    let message = |((writer, text), place): (&(Writer, &str), i64)| {
        let (ts, thread) = (format!("{}.000200", noon + 60 * place), format!("{noon}.000200"));
        json!({"type": "message", "user": format!("{writer:?}"), "text": text, "ts": ts, "thread_ts": thread})
    };
    let text = json!(messages.iter().zip(0..).map(message).collect::<Vec<_>>()).to_string();
    world.documents.push(Document { period: Period::of(day), path: format!("slack/accounts/{day}.json"), text });
}
