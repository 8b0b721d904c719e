//! Writes small PDFs.

/// Text at a distance from the left edge and from the top, in points.
pub type Placed = (u32, u32, String);

pub fn stream(keys: &str, content: &str) -> String {
    format!("<<{keys}/Length {}>>\nstream\n{content}\nendstream", content.len())
}

pub fn pdf(pages: &[Vec<Placed>], attachment: Option<&str>) -> Vec<u8> {
    let kids: String = (0..pages.len().max(1)).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Count {}/Kids[{kids}]>>", pages.len().max(1)),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".to_owned(),
    ];
    for page in (0..pages.len().max(1)).map(|page| pages.get(page).map_or(&[][..], Vec::as_slice)) {
        let content = objects.len() + 2;
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>/Contents {content} 0 R>>"
        ));
        let texts = page.iter().map(|(left, top, text)| format!("BT /F 9 Tf {left} {} Td ({text}) Tj ET\n", 800 - top));
        objects.push(stream("", &texts.collect::<String>()));
    }
    objects.extend(attachment.map(|xml| stream("/Type/EmbeddedFile", xml)));
    file(&objects)
}

/// The objects are numbered from 1, and the first is the catalogue.
pub fn file(objects: &[String]) -> Vec<u8> {
    let (mut file, mut index) =
        ("%PDF-1.4\n".to_owned(), format!("xref\n0 {}\n0000000000 65535 f \n", objects.len() + 1));
    for (object, number) in objects.iter().zip(1..) {
        index += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{index}trailer\n<</Size {}/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", objects.len() + 1, file.len())
        .into()
}

/// A page on which each row is a line, with `|` between its columns. An empty row leaves a gap.
pub fn page(rows: &[impl AsRef<str>]) -> Vec<Placed> {
    let cells = |(row, place): (&str, u32)| -> Vec<Placed> {
        row.split('|').zip([40, 110, 340, 420, 500]).map(|(text, left)| (left, 14 * place, text.to_owned())).collect()
    };
    rows.iter().map(AsRef::as_ref).zip(2..).flat_map(cells).collect()
}
