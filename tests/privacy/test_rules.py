import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagkin.privacy import Policy, why_withheld
from tagkin.records import Keyword, Metadata
from tagkin.vocabulary import needs_context


def keyword(path, **flags):
    return Keyword(tuple(path.split("|")), **flags)


def cases(table):
    return [(text.strip(), answer) for answer, texts in table.items() for text in texts.split(";")]


REASONS = {
    "person": """People|Family|Anna; Personen|Müller; Personnes|Amis|Zoé; Люди|Аня; [People]|Bob;
        02_WHO|Bob; Family|Anna; Keywords|Friends|Tom; People|Family|Rose; People|Robin;
        People|Baker; People|Joy; People|Anna|smiling; People|Age|Anna; Models|Kate; ~4~PEOPLE|Zed;
        People I know|Zed; People:Zed; People\\Zed; me""",
    "private": """Private|beach; Privat|Arzt; Places|Personal|Home; _private|x; do not export;
        anna@example.org""",
    "position": """geo:lat=48.85; geo:lon=-2.294481; geo:48.8,2.3;
        51.5074, -0.1278; 51.5074; -33.8688; 48,8584 2,2945; 51.50N 0.12W; N51.507;
        51°30'26"N 0°7'39"W; 51 deg 30' 26.00" N; lat 51.507; GPS: 51.507; 9C3XGV4C+XV;
        ///filled.count.soap; Places|Home|51.5074 -0.1278; camp 46.558, 7.835""",
    "housekeeping": """darktable|exported; darktable|format|nef; _Digikam_Internal_Tags_|Red;
        [Status]|Sold; _workflow|print; _print|beach; _todo; [Animals]; to do; TODO; to-edit;
        needs keywording; 5 stars; ★★★; geotagged; Lightroom; © Anna 2020; project365""",
    "camera": """Canon; Canon EOS 5D Mark IV; nikond80; D300; 400d; 50mm; EF 24-70mm f/2.8L; f/1.8;
        ISO 400; 1/250s; Kodak Portra 400; Ilford HP5; Sony A7 III; Fujifilm X-T4; iPhone 15 Pro;
        shot on iPhone; Gear|Big Bertha""",
    "award": "abigfave; Explore; flickrdiamond; 10faves; topv111; goldstaraward; save3",
    "machine": """geo:country=fr; uploaded:by=instagram; IMG_1234; https://example.org/a;
        123e4567-e89b-12d3-a456-426614174000""",
    None: """people; family; woman; camera; lens; bridge; private jet; gold; award; Academy Awards;
        People|Age|Adult; People|woman; People|Family; People|Family|mother; People|Age|Young;
        People|Occupation|Baker; Personen|Frau; Cars|Models|Mustang; [Animals]|dog; ~WHAT|oak;
        Equipment|tripod; Mount Olympus; Mount Fuji; Canon Beach; cannon; 3D; F1; F-16; A380; film;
        ~5~ENTITIES|Hats; _Motive|Hut; [Fahrzeuge]|Tram; 3.14; 45°; 1,000 km; 1.5 x 2.5; C++;
        5 star hotel; 2024; 007; AC/DC; Washington, D.C.; 16:9; tomato; toddler; explorer; 東京""",
}
CONTEXT = {
    "time": """2019; Wedding 2019; paris2008; 2019-05-04; 20190504; 4/5/19; March; 4th of July; mai;
        Sunday; Events|Smith wedding; Clients|Apple; Jobs|Acme spring; Kunden|Meier""",
    "place": """Paris; newyork; Riga; Rīga; Deutschland; 東京; Tuscany; Gaiole, Italy;
        Places|Turkey; Places|France|Étretat; [WHERE]|Little Snoring; Orte|Hintertupfingen""",
    None: """beach; Eiffel Tower; Places|France|Paris|Eiffel Tower; Lieux|Tour Eiffel; Places|beach;
        Events|wedding; turkey; Mars; 1950s; 1920x1080; 2000 m; 747; Route 66; sunset; Places""",
}


@pytest.mark.parametrize(("path", "reason"), cases(REASONS))
def test_reason_for_withholding(path, reason):
    assert why_withheld(keyword(path)) == reason


@pytest.mark.parametrize(("path", "need"), cases(CONTEXT))
def test_words_that_looks_cannot_establish(path, need):
    word = keyword(path)
    assert needs_context(word.text, word.path) == need


def test_flags_outrank_an_ordinary_text():
    flagged = [keyword("woman", person=True), keyword("beach", private=True)]
    assert [why_withheld(word) for word in flagged] == ["person", "private"]


def exportable(keywords, people):
    verdicts = Policy().screen(Metadata(tuple(keywords), people=tuple(people)))
    return [word for word in keywords if word not in verdicts]


def test_no_copy_of_a_name_is_exported():
    kept = [keyword(path) for path in ("beach", "family", "Places|France", "annual")]
    dropped = [
        *map(keyword, ("People|Family|Smiths|Anna", "anna", "Smiths", "Anna's birthday")),
        *map(
            keyword,
            ("Family", "darktable", "format", "Zoe Martin", "darktable|format|raw", "raw", "nikon"),
        ),
        keyword("Places|France|Chez nous", private=True, synonyms=("our house",)),
        keyword("Chez nous"),
        keyword("Our House"),
    ]
    assert exportable(dropped + kept, people=["Zoé Martin"]) == kept


def test_a_word_filed_both_privately_and_openly_is_exported_from_the_open_branch():
    words = [keyword("Private|beach"), keyword("Nature|beach")]
    assert exportable(words, people=[]) == words[1:]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.text(), min_size=1, max_size=4))
def test_any_keyword_is_classified_and_a_person_is_never_exported(path):
    word = Keyword(tuple(path))
    assert why_withheld(word) in REASONS
    assert needs_context(word.text, word.path) in CONTEXT
    assert exportable([word], people=[word.text]) == []
