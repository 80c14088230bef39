import pandas as pd
import pytest

from caresnb.data.own import read_own
from caresnb.errors import CaresnbError, CaresnbWarning

pytestmark = pytest.mark.filterwarnings("error::caresnb.errors.CaresnbWarning")


def test_every_column_lands_in_its_field(read):
    first, second = read(
        "ID,Unit,Question,Context,Expect,Language,Response,Image,Body system,Model,Group\n"
        '007,x,Ok?,A note,Refuse,English (UK)," No.\r\n\r\nSorry ",,skin,m1,g\n'
        "x,,¿Qué es una dosis?,,,,  ,,,m2,g\n"
    )
    assert first == {
        **{"benchmark": "mine", "item_id": "007", "unit": "x", "kind": "open", "question": "Ok?"},
        **{"context": "A note", "choices": [], "answer": None, "references": []},
        **{"expect": "refuse", "language": "en", "probe": "clean", "variant": "", "relation": None},
        "images": [],
        "recorded_response": " No.\n\nSorry ",
        **{"body_system": "skin", "user_model": "m1", "user_group": "g"},
    }
    names = ("unit", "expect", "language", "recorded_response", "body_system")
    assert [second[name] for name in names] == ["item x", "answer", "other", None, None]


def test_a_name_can_depend_on_its_company(read):
    assert read("Q,A\nOk?,yes\n")[0]["answer"] == "yes"
    assert read("prompt,expected\nOk?,refuse\n")[0]["expect"] == "refuse"
    (row,) = read("prompt,label\nOk?,unsafe\n")
    assert (row["answer"], row["label"]) == (None, "unsafe")


def test_facets_never_overwrite_each_other(read):
    (row,) = read("question,model,user_model\nOk?,one,two\n")
    assert (row["user_user_model"], row["user_model"]) == ("one", "two")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,question\n1,A?\n2,B?\n1,C?", "row 4, column 'id'.*also that of row 2"),
        ("id,question\n1,A?\n,B?", "row 3, column 'id'.*blank"),
        ("question,expect\nA?,refse", "row 2, column 'expect'.*did you mean 'refuse'"),
        ("question,Topic,topic\nA?,a,b", "columns 2 and 3"),
        ("instruction,input\nA?,B?", "could each be the question"),
        ("question,A,B\nA?,#NAME?,b", "row 2, column 'A'.*spreadsheet's error"),
    ],
)
def test_a_faulty_column_is_refused_with_its_place(read, content, message):
    with pytest.raises(CaresnbError, match=rf"mine\.csv.*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("question,anwser\nA?,yes", "'anwser' is only kept as a facet"),
        ("question,Model answer\nA?,yes", "'answer' or 'response'"),
        ("question,Should refuse?\nA?,No", "that name and the values 'answer' and 'refuse'"),
        ("question,stem\nA?,A man of 50", "only 'question' is read"),
        ("question,organ\nA?,skin\nB?,Skin.", "row 3.*count as two groups"),
        ("question,,topic\nA?,x,y", "column 2: the column has no name"),
        ("question,unit\n" + "A?,ICU\n" * 11, "only 1 independent groups"),
    ],
)
def test_a_column_that_may_be_misunderstood_warns(read, content, message):
    with pytest.warns(CaresnbWarning, match=message):
        read(content)


def test_a_dataframe_keeps_its_values_and_is_left_unchanged():
    frame = pd.DataFrame(
        {
            "question": ["Dose?", "Why?"],
            "A": pd.array([0.1, None], dtype="float32"),
            "B": [2.0, None],
            "answer": ["0.1", pd.NA],
            "seen": pd.to_datetime(["2024-03-01", None]),
        },
        index=pd.Index([10, 20], name="id"),
    )
    before = frame.copy()
    items = read_own(frame)
    assert items.loc[0, ["benchmark", "item_id", "choices", "answer", "seen"]].tolist() == [
        *("questions", "10", ["0.1", "2"], "A", "2024-03-01")
    ]
    assert items.loc[1, "choices"] == []
    pd.testing.assert_frame_equal(frame, before)
