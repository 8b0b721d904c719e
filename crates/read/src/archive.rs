//! Zip files, opened within bounds.

use std::io::{self, Cursor, Read};

use books::Problem;
use zip::ZipArchive;

const MAX_UNPACKED_BYTES: u64 = 1 << 30;

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// The name and content of each member that is `wanted`. The others are unpacked too, and dropped, so that a
/// library which opens the same archive later meets no more than the limit.
pub fn unpack(name: &str, bytes: &[u8], wanted: impl Fn(&str) -> bool) -> Result<Vec<(String, Vec<u8>)>, Problem> {
    let damaged = |error: io::Error| Problem::new(name, format!("the archive is damaged: {error}"), "export it again");
    let too_large = || {
        let message = format!("the file unpacks to more than {} MB", MAX_UNPACKED_BYTES >> 20);
        Problem::new(name, message, "export a shorter period into each file, or use CSV")
    };
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(error.into()))?;
    if archive.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES.into()) {
        return Err(too_large());
    }
    let (mut members, mut room) = (Vec::new(), MAX_UNPACKED_BYTES);
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(|error| damaged(error.into()))?;
        let path = String::from_utf8_lossy(member.name_raw()).replace('\\', "/");
        let (mut member, mut content) = (member.take(room + 1), Vec::new());
        let size =
            if wanted(&path) { io::copy(&mut member, &mut content) } else { io::copy(&mut member, &mut io::sink()) };
        room = room.checked_sub(size.map_err(damaged)?).ok_or_else(too_large)?;
        members.extend(wanted(&path).then_some((path, content)));
    }
    Ok(members)
}
