//! Unicode classes and case folding. The names are RE2/J's, which date from Unicode 6.0; the
//! tables are today's, so a character that was added or reclassified since then can differ.

use unicode_properties::GeneralCategory::{self, *};
use unicode_properties::UnicodeGeneralCategory;
use unicode_script::{Script, UnicodeScript};

const CATEGORIES: [(&str, GeneralCategory); 29] = [
    ("Cc", Control),
    ("Cf", Format),
    ("Co", PrivateUse),
    ("Cs", Surrogate),
    ("Ll", LowercaseLetter),
    ("Lm", ModifierLetter),
    ("Lo", OtherLetter),
    ("Lt", TitlecaseLetter),
    ("Lu", UppercaseLetter),
    ("Mc", SpacingMark),
    ("Me", EnclosingMark),
    ("Mn", NonspacingMark),
    ("Nd", DecimalNumber),
    ("Nl", LetterNumber),
    ("No", OtherNumber),
    ("Pc", ConnectorPunctuation),
    ("Pd", DashPunctuation),
    ("Pe", ClosePunctuation),
    ("Pf", FinalPunctuation),
    ("Pi", InitialPunctuation),
    ("Po", OtherPunctuation),
    ("Ps", OpenPunctuation),
    ("Sc", CurrencySymbol),
    ("Sk", ModifierSymbol),
    ("Sm", MathSymbol),
    ("So", OtherSymbol),
    ("Zl", LineSeparator),
    ("Zp", ParagraphSeparator),
    ("Zs", SpaceSeparator),
];

const SCRIPTS: &str = "Arabic Armenian Avestan Balinese Bamum Batak Bengali Bopomofo Brahmi \
    Braille Buginese Buhid Canadian_Aboriginal Carian Cham Cherokee Common Coptic Cuneiform \
    Cypriot Cyrillic Deseret Devanagari Egyptian_Hieroglyphs Ethiopic Georgian Glagolitic Gothic \
    Greek Gujarati Gurmukhi Han Hangul Hanunoo Hebrew Hiragana Imperial_Aramaic Inherited \
    Inscriptional_Pahlavi Inscriptional_Parthian Javanese Kaithi Kannada Katakana Kayah_Li \
    Kharoshthi Khmer Lao Latin Lepcha Limbu Linear_B Lisu Lycian Lydian Malayalam Mandaic \
    Meetei_Mayek Mongolian Myanmar New_Tai_Lue Nko Ogham Ol_Chiki Old_Italic Old_Persian \
    Old_South_Arabian Old_Turkic Oriya Osmanya Phags_Pa Phoenician Rejang Runic Samaritan \
    Saurashtra Shavian Sinhala Sundanese Syloti_Nagri Syriac Tagalog Tagbanwa Tai_Le Tai_Tham \
    Tai_Viet Tamil Telugu Thaana Thai Tibetan Tifinagh Ugaritic Unknown Vai Yi";

/// Letters that fold to another, which no case mapping leads back from: the Kelvin sign and such.
const ONE_WAY_CASES: &str = "\u{b5}\u{17f}\u{1c5}\u{1c8}\u{1cb}\u{1f2}\u{345}\u{3c2}\u{3d0}\u{3d1}\
    \u{3d5}\u{3d6}\u{3f0}\u{3f1}\u{3f4}\u{3f5}\u{1e9b}\u{1e9e}\u{1fbe}\u{2126}\u{212a}\u{212b}";

#[derive(Debug)]
pub(super) enum Property {
    Any,
    Categories(Vec<GeneralCategory>),
    Script(Script),
}

pub(super) fn property(name: &str) -> Option<Property> {
    if name == "Any" {
        return Some(Property::Any);
    }
    if SCRIPTS.split(' ').any(|script| script == name) {
        return Some(Property::Script(
            Script::from_full_name(name).unwrap_or(Script::Unknown),
        ));
    }
    let named = CATEGORIES
        .iter()
        .filter(|(known, _)| !name.is_empty() && known.starts_with(name));
    let categories: Vec<_> = named.map(|(_, category)| *category).collect();
    (!categories.is_empty()).then_some(Property::Categories(categories))
}

impl Property {
    /// RE2/J's table for `(?i)\p{Ll}` has only the capitals with a one-way case, such as K.
    pub fn folds(&self, variants: &[char]) -> bool {
        !matches!(self, Self::Categories(categories) if *categories == [LowercaseLetter])
            || ONE_WAY_CASES.contains(variants)
    }

    pub fn contains(&self, c: char) -> bool {
        match self {
            Self::Any => true,
            Self::Categories(categories) => categories.contains(&c.general_category()),
            Self::Script(script) => c.script() == *script,
        }
    }
}

/// The character in each of its cases.
pub(super) fn case_variants(c: char) -> Vec<char> {
    let folded = fold(c);
    let candidates = [c, folded, upper(folded)]
        .into_iter()
        .chain(ONE_WAY_CASES.chars());
    candidates
        .filter(|candidate| fold(*candidate) == folded)
        .collect()
}

fn fold(c: char) -> char {
    // The dotless i has a case only in Turkish.
    if c == '\u{131}' {
        c
    } else {
        single(upper(c).to_lowercase(), c)
    }
}

fn upper(c: char) -> char {
    single(c.to_uppercase(), c)
}

/// A mapping to several characters, such as ß to SS, does not count.
fn single(mut mapped: impl ExactSizeIterator<Item = char>, original: char) -> char {
    if mapped.len() == 1 {
        mapped.next().unwrap_or(original)
    } else {
        original
    }
}
