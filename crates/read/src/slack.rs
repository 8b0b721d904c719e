//! A Slack export, unpacked or zipped.

use std::collections::BTreeMap;

use books::{Date, Note, Origin, Part, Problem, Text, format_text};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Request, archive};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    id: Text,
    name: Option<Text>,
    real_name: Option<Text>,
    profile: Option<Box<Named>>,
}

impl Named {
    fn full_name(&self) -> Option<&Text> {
        let in_profile = self.profile.as_ref().map(|profile| &profile.real_name);
        [Some(&self.real_name), in_profile, Some(&self.name)]
            .into_iter()
            .flatten()
            .flatten()
            .find(|name| !name.is_empty())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    ts: Text,
    thread_ts: Option<Text>,
    subtype: Option<Text>,
    user: Option<Text>,
    user_profile: Option<Named>,
    bot_id: Option<Text>,
    text: Option<String>,
}

/// One JSON file of the export.
struct Member<'a> {
    path: &'a str,
    file: u32,
    bytes: &'a [u8],
}

impl Member<'_> {
    fn is_one_of(&self, names: &[&str]) -> bool {
        names.contains(&crate::value::date::file_stem(self.path))
    }

    /// The channel and the day, if this is a file of messages.
    fn channel_and_day(&self) -> Option<(&str, Date)> {
        let day = crate::value::date::file_stem(self.path).parse().ok()?;
        Some((self.path.rsplit(['/', '\\']).nth(1).unwrap_or_default(), day))
    }

    fn list<T: DeserializeOwned>(&self, problems: &mut Vec<Problem>) -> Vec<T> {
        serde_json::from_str(&crate::decode(self.bytes)).unwrap_or_else(|error| {
            let message = format!("this is not a file of a Slack export: {error}");
            problems.push(Problem::new(self.path, message, "export it from Slack again").at(error.line() as u32));
            Vec::new()
        })
    }
}

/// Every message that a person wrote, oldest first. A message in several exports counts once.
pub fn slack(files: &[(Request, &[u8])]) -> Result<Vec<Note>, Vec<Problem>> {
    let is_json = |path: &str| path.ends_with(".json") && !path.contains("__MACOSX");
    let (mut problems, mut unpacked, mut members) = (Vec::new(), Vec::new(), Vec::new());
    for (request, bytes) in files {
        if archive::is_zip(bytes) {
            match archive::unpack(request.name, bytes, is_json) {
                Ok(inner) => unpacked.extend(inner.into_iter().map(|(path, bytes)| (request.file, path, bytes))),
                Err(problem) => problems.push(problem),
            }
        } else if is_json(request.name) {
            members.push(Member { path: request.name, file: request.file, bytes });
        }
    }
    members.extend(unpacked.iter().map(|(file, path, bytes)| Member { path, file: *file, bytes }));
    let notes = notes(&members, &mut problems);
    if problems.is_empty() { Ok(notes) } else { Err(problems) }
}

fn notes(members: &[Member], problems: &mut Vec<Problem>) -> Vec<Note> {
    let mut listed = |names: &[&str]| -> Vec<Named> {
        members.iter().filter(|member| member.is_one_of(names)).flat_map(|member| member.list(problems)).collect()
    };
    let (users, channels) = (listed(&["users", "org_users"]), listed(&["channels", "groups", "mpims"]));
    let names: FxHashMap<_, _> = users
        .iter()
        .chain(&channels)
        .filter_map(|named| Some((named.id.as_str(), named.full_name()?.as_str())))
        .collect();
    let channel_ids: FxHashMap<_, _> =
        channels.iter().filter_map(|c| Some((c.name.as_deref()?, c.id.as_str()))).collect();
    let mut notes = BTreeMap::new();
    for member in members {
        let Some((folder, day)) = member.channel_and_day() else { continue };
        let channel = channel_ids.get(folder).unwrap_or(&folder);
        for (message, line) in member.list::<Message>(problems).into_iter().zip(1..) {
            let by_person = message.bot_id.is_none()
                && matches!(message.subtype.as_deref(), None | Some("thread_broadcast" | "file_share" | "me_message"));
            let Some(text) = message.text.filter(|text| by_person && !text.is_empty()) else { continue };
            let user = message.user.unwrap_or_default();
            // An outsider chooses their own name, so it must not pass for a colleague's.
            let outsider = || message.user_profile.as_ref()?.full_name().map(|name| format_text!("{name} (guest)"));
            let note = Note {
                id: format_text!("{channel}/{}", message.ts),
                part: Part::Slack,
                date: Some(day),
                author: names.get(user.as_str()).map(Text::new).or_else(outsider).unwrap_or(user),
                thread: format_text!("{channel}/{}", message.thread_ts.as_ref().unwrap_or(&message.ts)),
                text: plain_text(&text, &names),
                origin: Origin { file: member.file, line },
            };
            notes.insert((message.ts.len(), message.ts, *channel), note);
        }
    }
    notes.into_values().collect()
}

/// Spells out mentions, keeps a link's label but not its address, which may hold a token, and unescapes the rest.
fn plain_text(text: &str, names: &FxHashMap<&str, &str>) -> String {
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let Some((inside, after)) = piece.split_once('>') else {
            plain.extend(["<", piece]);
            continue;
        };
        let (target, label) = inside.split_once('|').map_or((inside, None), |(target, label)| (target, Some(label)));
        match target.split_at_checked(1) {
            Some((sigil @ ("@" | "#"), id)) => plain.extend([sigil, names.get(id).copied().or(label).unwrap_or(id)]),
            Some(("!", group)) => plain.push_str(label.unwrap_or(group)),
            _ => plain.push_str(label.unwrap_or("(link)")),
        }
        plain.push_str(after);
    }
    plain.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
