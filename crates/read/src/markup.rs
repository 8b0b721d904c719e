//! Tags and text: a forgiving scan for OFX and HTML, and a bounded parse for XML.

use std::borrow::Cow;

use books::{Date, Decimal, Problem};
use roxmltree::{Document, Node};

use crate::job::Job;
use crate::value::{date, number};

const MAX_DEPTH: usize = 100;

/// A tag, and the text between it and the next.
pub struct Tag<'a> {
    pub name: &'a str,
    pub attributes: &'a str,
    pub closes: bool,
    pub offset: usize,
    text: &'a str,
}

impl<'a> Tag<'a> {
    pub fn text(&self) -> Cow<'a, str> {
        let text = self.text.trim();
        match text.strip_prefix("<![CDATA[") {
            Some(data) => data.trim_end_matches("]]>").trim().into(),
            None => unescape(text),
        }
    }
}

/// Where the next tag starts. Comments and character data are passed over, and a bare `<` is text.
fn next_tag(text: &str, mut at: usize) -> Option<usize> {
    loop {
        at += text[at..].find('<')?;
        let rest = &text[at + 1..];
        let passed = [("![CDATA[", "]]>"), ("!--", "-->")].into_iter().find(|(start, _)| rest.starts_with(start));
        if let Some((_, end)) = passed {
            at += rest.find(end)?;
        } else if rest.starts_with(|c: char| c == '/' || c.is_ascii_alphabetic())
            && rest.split('<').next()?.contains('>')
        {
            return Some(at);
        }
        at += 1;
        at = text.ceil_char_boundary(at);
    }
}

pub fn tags(text: &str) -> impl Iterator<Item = Tag<'_>> {
    let mut next = next_tag(text, 0);
    std::iter::from_fn(move || {
        let offset = next?;
        let end = offset + text[offset..].find('>')?;
        next = next_tag(text, end);
        let inside = &text[offset + 1..end];
        let (name, attributes) =
            inside.split_once(char::is_whitespace).unwrap_or((inside, if inside.ends_with('/') { "/" } else { "" }));
        let after = &text[end + 1..next.unwrap_or(text.len())];
        let text = after.split("<!--").next().unwrap_or_default();
        Some(Tag { name: name.trim_matches('/'), attributes, closes: inside.starts_with('/'), offset, text })
    })
}

/// Replaces entities. A bare `&` stays.
fn unescape(text: &str) -> Cow<'_, str> {
    let Some((start, rest)) = text.split_once('&') else { return text.into() };
    let mut plain = start.to_owned();
    for piece in rest.split('&') {
        let entity = piece.split_once(';').and_then(|(name, after)| {
            let numbered = || match name.strip_prefix("#x") {
                Some(hex) => u32::from_str_radix(hex, 16).ok(),
                None => name.strip_prefix('#')?.parse().ok(),
            };
            let named = [("amp", '&'), ("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\''), ("nbsp", ' ')];
            let by_name = named.into_iter().find(|(known, _)| *known == name).map(|(_, c)| c);
            Some((by_name.or_else(|| char::from_u32(numbered()?))?, after))
        });
        let (c, after) = entity.unwrap_or(('&', piece));
        plain.push(c);
        plain.push_str(after);
    }
    plain.into()
}

/// Turns offsets into line numbers.
pub struct Lines {
    ends: Vec<usize>,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        Self { ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect() }
    }

    pub fn at(&self, offset: usize) -> u32 {
        self.ends.partition_point(|end| *end < offset) as u32 + 1
    }
}

pub struct Xml<'a> {
    pub document: Document<'a>,
    lines: Lines,
    /// Blank space before the declaration, which a parser would refuse.
    skipped: usize,
}

impl<'a> Xml<'a> {
    pub fn parse(text: &'a str, job: &Job) -> Result<Self, Problem> {
        let mut depth = 0_usize;
        for tag in tags(text).filter(|tag| !tag.attributes.ends_with('/')) {
            depth = if tag.closes { depth.saturating_sub(1) } else { depth + 1 };
            if depth > MAX_DEPTH {
                return Err(job.problem(format!("the XML nests more than {MAX_DEPTH} levels deep"), "export it again"));
            }
        }
        let (lines, skipped) = (Lines::of(text), text.len() - text.trim_start().len());
        let document = Document::parse(&text[skipped..]).map_err(|error| {
            let problem = job.problem(format!("the XML is damaged or cut short: {error}"), "export it again");
            problem.at(lines.at(skipped) - 1 + error.pos().row)
        })?;
        Ok(Self { document, lines, skipped })
    }

    pub fn line(&self, node: Node) -> u32 {
        self.lines.at(node.range().start + self.skipped)
    }

    /// Why an element cannot do without the value at `path`.
    pub fn lacks(&self, node: Node, what: &str, path: &str, job: &Job) -> Problem {
        let message = format!("<{}> has no readable {what} in <{path}>", node.tag_name().name());
        let problem = job.problem(message, "export the file again").at(self.line(node));
        node.at(path).map_or(problem.clone(), |found| problem.found(found.text().unwrap_or_default()))
    }
}

/// Finds elements by paths such as `Acct/Id|Acct/Othr`, whatever their namespace.
pub trait Paths<'a>: Copy {
    fn named(self, names: &str) -> impl Iterator<Item = Self>;
    fn at(self, paths: &str) -> Option<Self>;
    fn words(self, paths: &str) -> &'a str;

    fn number(self, paths: &str) -> Option<Decimal> {
        number::figure(self.words(paths))?.value(books::settings::DecimalMark::Point)
    }

    fn date(self, paths: &str) -> Option<Date> {
        date::leading(self.words(paths))?.0.settled(None)
    }
}

impl<'a> Paths<'a> for Node<'a, 'a> {
    fn named(self, names: &str) -> impl Iterator<Item = Self> {
        self.children()
            .filter(move |child| child.is_element() && names.split('|').any(|name| name == child.tag_name().name()))
    }

    fn at(self, paths: &str) -> Option<Self> {
        let child =
            |node: Self, name| node.children().find(|child| child.is_element() && child.tag_name().name() == name);
        paths.split('|').find_map(|path| path.split('/').try_fold(self, child))
    }

    fn words(self, paths: &str) -> &'a str {
        let texts =
            paths.split('|').filter_map(|path| self.at(path)).flat_map(|node| node.children().filter(Node::is_text));
        texts.filter_map(|text| text.text().map(str::trim)).find(|text| !text.is_empty()).unwrap_or_default()
    }
}
