import pytest

from config.people import Directory, Person
from engine.nlp.names import read_new_names
from engine.nlp.people import read_people
from engine.nlp.spans import normalise


def person(identity, name, **accounts):
    email = f"{identity}@example.com"
    return Person(id=identity, name=name, email=email, office="london", language="en", accounts=accounts)


PEOPLE = [
    person("tom", "Tom Price", slack="U0TOM0001"),
    person("tlane", "Tom Lane"),
    person("will", "Will Stone"),
    person("may", "May Field"),
    person("priya", "Priya Nair"),
    person("wei", "张伟"),
    person("xiaodong", "陈晓东"),
    person("10442", "林梅"),
]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("for Tom Price", [["tom"]]),
        ("ask Tom", [["tom", "tlane"]]),
        ("Priya's laptop", [["priya"]]),
        ("tom@example.com", [["tom"]]),
        ("@U0TOM0001 and @Will", [["tom"], ["will"]]),
        ("給張偉和曉東", [["wei"], ["xiaodong"]]),
        ("请priya审批", [["priya"]]),
        ("Will", [["will"]]),
        ("lunch with Will", [["will"]]),
        ("I will be off tomorrow, in May, if I may", []),
        ("Priya Patel", []),
        ("tom@elsewhere.example", []),
        ("报销10442元", []),
        ("工号10442", [["10442"]]),
    ],
)
def test_people_are_found_and_ordinary_words_are_not(text, found):
    assert [[one.id for one in span.value] for span in read_people(normalise(text), Directory(PEOPLE))] == found


def test_names_are_those_of_the_people_who_are_in_the_directory_now():
    crowd = [person(f"p{index}", f"Sam Cole{index}") for index in range(5000)]
    directory, text = Directory(crowd), "lunch with sam cole4321 and tom price"
    assert [span.value for span in read_people(text, directory)] == [(crowd[4321],)]
    directory.replace(Directory(PEOPLE))
    assert [span.value for span in read_people(text, directory)] == [(PEOPLE[0],)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("帮新员工王磊办入职，高级算法工程师", ["王磊"]),
        ("幫新員工陳曉東辦入職", ["陳曉東"]),
        ("王磊下周一入职", ["王磊"]),
        ("新同事欧阳小雨明天到岗", ["欧阳小雨"]),
        ("给王磊和李娜办入职", ["王磊", "李娜"]),
        ("新员工王磊\0\0\0", ["王磊"]),
        ("给新员工Jane Doe办入职", ["Jane Doe"]),
        ("onboard Jane Doe as a product manager, starting 4 January", ["Jane Doe"]),
        ("Please Onboard Mary-Jane O'Neil, \0\0\0, Manchester", ["Mary-Jane O'Neil"]),
        ("Jane Doe joins on Monday", ["Jane Doe"]),
        ("帮高级工程师办入职", []),
        ("新员工马上入职", []),
        ("新员工张家和入职", []),
        ("安排周五入职", []),
        ("Onboard Senior Engineer", []),
    ],
)
def test_new_name_is_read_as_typed_or_not_at_all(text, names):
    found = read_new_names(text)
    assert [span.value for span in found] == [text[span.start : span.end] for span in found] == names


@pytest.mark.parametrize(
    ("text", "names"),
    [("Onboard Jane Doe Austin", ["Jane Doe"]), ("Welcome Austin", []), ("Onboard Austin Reed", ["Austin Reed"])],
)
def test_an_office_is_no_part_of_a_name_unless_it_may_be_one(text, names):
    assert [span.value for span in read_new_names(text, ["austin"])] == names
