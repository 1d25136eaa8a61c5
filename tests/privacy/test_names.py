"""Names in other texts: those that the user has marked, and those that only look like names."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagkin.privacy import PRIVATE_REASONS, Policy
from tagkin.records import Keyword, Metadata


def knowing(*paths):
    return Policy().including(Keyword(tuple(path.split("|"))) for path in paths)


def texts(listed):
    return [text.strip() for text in listed.split(";") if text.strip()]


# A private keyword, what it hides on any photo, and what it leaves alone.
MARKED = [
    (
        "People|Anna Kowalski",
        """Anna; ANNA; Anna's birthday; Anna’s; Annas Geburtstag; Kowalski family; the Kowalskis;
        Kowalski, Anna; Anna+Tom; Anna&Tom; Anna/Tom; anna_01; Anna2019; 30anna; AnnaKowalski;
        ANNAKowalski; annakowalski2019; kowalskianna; annasbirthday; happybirthdayanna; annaandtom;
        kowalskigeburtstag; A. Kowalski; Kowalska; #anna; Ａｎｎａ; An\u00adna; Ánna""",
        "savanna; Annapurna; banana; annals; Santa Anna; Anna's hummingbird; Hannah",
    ),
    (
        "People|Zoë Müller",
        "Zoe; zoe muller; Mueller; MÜLLER; Mu\u0308ller; muellerzoe",
        "zoo; mull",
    ),
    ("People|Joerg Mueller", "Jörg; Müller", "mule"),
    ("People|Łukasz Søndergård", "Lukasz; Sondergaard; sondergard", "garden"),
    ("People|O'Brien-McDonald, Mary", "obrien; O’Brien; mcdonald; Mary", "Virgin Mary; rosemary"),
    ("People|Piet van Dijk", "Piet; van Dijk, Piet; pietvandijk", "van; camper van; dijk"),
    ("people|tove lindqvist", "Tove; lindqvist wedding", "stove"),
    ("People|田中", "田中さんの誕生日; 田中家", "田んぼ; 中国"),
    ("People|田中 太郎", "田中太郎; 太郎くん; 田中", "太陽"),
    ("People|王小明", "小明的生日; 王小明在海边", "王国; 小猫"),
    ("People|林", "林さん; 林", "森林"),
    ("People|김민수", "민수의 생일", "김치"),
    ("People|Пётр Иванов", "петр; ИвановПётр", "петрушка"),
    ("People|प्रिया शर्मा", "प्रिया का जन्मदिन", "प्रकृति"),
    ("People|Rose", "Rose's birthday; rose's birthday; Rose & Tom", "rose; Rose; rose garden"),
    (
        "People|Mark Hill",
        "Mark Hill; markhill; Hill, Mark; Hill family; Mark's bike",
        "hill; Hills; Notting Hill; landmark; question mark; hillside",
    ),
    ("People|Jack Martin", "Jack; jack; Martin; Jack 2019; jack's bike", "Jack Russell; car jack"),
    ("People|Tom Young", "Tom; Young wedding", "young family; young woman; tomato; tomcat; atom"),
    ("People|Jean Vogel", "Jean Vogel; Familie Vogel", "jeans; Vogel"),
    ("People|Ben Paris", "Ben; Ben Paris", "Big Ben; Paris; bench"),
    ("People|Ray Day", "Ray; Ray Day", "rays; sun rays; day"),
    ("People|Ina", "Ina", "dog in a field; China"),
    ("People|Smithsons|Anna", "Smithsons; Smithson wedding", "smith"),
    ("People/Family/Basia", "Basia; Basia's room", "family"),
    ("Private|Acme Ltd|Job 17", "acme ltd; AcmeLtd; job17 selects", "job; 17; Ltd"),
    ("Private|beach", "", "beach; Beach; beach hut"),
]


@pytest.mark.parametrize(("marked", "hidden", "harmless"), MARKED, ids=[row[0] for row in MARKED])
def test_a_marked_name_is_found_in_any_spelling_and_nowhere_else(marked, hidden, harmless):
    policy = knowing(marked)
    assert [text for text in texts(hidden) if policy.why(text) not in PRIVATE_REASONS] == []
    assert [text for text in texts(harmless) if policy.why(text) in PRIVATE_REASONS] == []


def test_ordinary_names_are_recognised_unmarked():
    names = """Anna; marek; Zofia Nowak; Nowak, Zofia; John Smith; johnsmith; Mark Thompson; José;
        Sarah's birthday; emma2019; Tom & Kate; Smith wedding; smithfamily; Mrs Okafor; Мария;
        Familie Müller; Kowalewski family; 田中さん; Giulia Bellandi; Piotr Lis; Jack;
        Martin; Bob's boat; Max 2019; Tamika Barnett; Przemek; Niall; Ida Kasprowicz"""
    others = """rose; Robin; Jack Russell; George Street; St. Peter; Lake Louise; Victoria Falls;
        Joshua tree; Douglas fir; aloe vera; Florence; Sydney; Georgia; young family; white wedding;
        Ben Nevis; Mona Lisa; amber light; christmasparty; Vanessa atalanta; Calypte anna;
        Elisabethbrücke; house martin; tomato; samba; Annapurna; Hamburg; Kaffee; 赤ちゃん"""
    assert [text for text in texts(names) if Policy().why(text) != "possible name"] == []
    assert [text for text in texts(others) if Policy().why(text)] == []


def test_a_filed_place_is_no_name():
    policy = knowing("People|Florence")
    assert (policy.why("Florence"), policy.why(("Places", "Italy", "Florence"))) == ("person", None)
    assert policy.why(("Places", "Australia", "Alice")) is None


def test_a_title_is_checked_and_masked():
    policy, title = (
        knowing("People|Anna Kowalski"),
        "Anna Kowalski, Rose and Marek at 51.507, -0.127",
    )
    photo = Metadata(people=("Rose",))
    assert policy.names_in(title) == ["Anna Kowalski", "51.507, -0.127"]
    assert policy.masked(title, photo) == "…, … and Marek at …"
    assert policy.possible_names_in("A walk with Marek") == ["Marek"]
    assert policy.allowing(["anna kowalski"]).names_in("Anna Kowalski sings") == []


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text(), st.text(max_size=8), st.text(max_size=8), st.sampled_from(" _-+.,/&(2"))
def test_no_text_around_a_name_hides_it_and_none_breaks_the_policy(other, before, after, mark):
    policy = knowing("People|Zbyszek Qwarton", f"People|{other or 'x'}")
    masked = policy.masked(f"{before} x{mark}Qwarton{mark}x {after}")
    assert "Qwarton" not in masked
    policy.why(other)
