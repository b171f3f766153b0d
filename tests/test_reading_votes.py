"""Every layout and spelling of the same votes reads the same, or gets an error with its line."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from imcomplexity import pairwise

EXPECTED = {("cat", "dog"): 2, ("dog", "cat"): 1, ("émeu", "dog"): 1}
CLEAN = "winner,loser\ncat,dog\ncat,dog\ndog,cat\némeu,dog\n"


def read(text, encode="utf-8", **settings):
    Path("votes.csv").write_bytes(text.encode(encode))
    return pairwise.read_votes("votes.csv", **settings)


def wins(votes):
    found = Counter()
    for winner, loser, count in zip(votes.winner, votes.loser, votes.count, strict=True):
        found[votes.items[winner], votes.items[loser]] += count
    return found


pytestmark = pytest.mark.usefixtures("workspace")


@pytest.mark.parametrize(
    ("text", "ties"),
    [
        (CLEAN, 0),
        ("\ufeff" + CLEAN.replace("\n", "\r\n").replace(",", ";"), 0),
        (CLEAN.replace("\n", "\r").replace(",", "\t"), 0),
        (
            "My study, 2027\n\n,,\n"
            + CLEAN.replace("\n", ",\n\n").replace("winner,loser", ' Winner , "LOSER"'),
            0,
        ),
        (CLEAN + "# a remark\nwinner,loser\n", 0),
        ("loser,winner,count\ndog,cat,2\ncat,dog,1.0\ndog,émeu,1\ncat,émeu,0\n", 0),
        ("winner,loser,tie\ncat,dog,\ncat,dog,no\ndog,cat,0\némeu,dog,FALSE\ncat,dog,1\n", 1),
        ("a,b,choice\ncat,dog,cat\ndog,cat,Cat\ncat,dog,dog\ndog,émeu,émeu\ncat,dog,Tie\n", 1),
        ("Left image,Right image,Response\ncat,dog,left\ndog,cat,R\ncat,dog,b\ndog,émeu,2\ncat,dog,=\n", 1),
        ("item1,item2,winner\ncat,dog,cat\ndog,cat,cat\ncat,dog,dog\ndog,émeu,émeu\n", 0),
        ("condition_A,condition_B,is_A_selected\ncat,dog,1\ndog,cat,0\ncat,dog,false\némeu,dog,Yes\n", 0),
        ("a,b,b_won\ncat,dog,0\ndog,cat,1\ncat,dog,1.0\némeu,dog,0\ncat,dog,0.5\n", 1),
        ("image_a;image_b;wins_a;wins_b;ties\ncat;dog;2,0;1;3\ndog;émeu;0;1;\n", 3),
        ("a,b,a_won\ncat,dog,1E+00\ncat,dog,1.00\ncat,dog,0\ndog,émeu,0\n", 0),
        ("a,b,wins_a,total\ncat,dog,2,3\ndog,émeu,0,1\n", 0),
        ("winner,loser,time\n" + "".join(f"{row},2027-01-02 10:00\n" for row in CLEAN.split()[1:]), 0),
    ],
)
def test_layouts_and_spellings(text, ties):
    votes = read(text)
    assert (wins(votes), votes.ties, len(votes)) == (EXPECTED, ties, 4)


def test_settings():
    assert wins(read(CLEAN, "cp1252", encoding="cp1252")) == EXPECTED
    assert wins(read(CLEAN.replace("winner,loser", "loser,it"), winner="loser", loser="IT")) == EXPECTED
    assert read("winner,loser,scene\na,b,x\n", group=None).group is None
    assert len(read(CLEAN + "e\u0301meu,dog\n").items) == 3
    assert len(read(CLEAN + "Cat,dog\n", ignore_case=True).items) == 3
    assert len(read(CLEAN + "Cat,dog\n", ignore_case=False).items) == 4


def test_items_that_look_like_sides_or_numbers():
    assert wins(read("a,b,choice\nB,A,A\nA,B,A\n")) == {("A", "B"): 2}
    assert wins(read("a,b,choice\nB,A,A\nC,D,B\n")) == {("B", "A"): 1, ("D", "C"): 1}
    assert read("winner,loser\n007,7\n'=x,NA\n").items == ("007", "7", "=x", "NA")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("x,y\n1,2\n", "winner and loser"),
        ("title\n\nwinner,loser\ncat,dog\n\ncat,\n", "line 6: loser is ''"),
        (CLEAN + "cat,cat\n", "line 6.*itself"),
        (CLEAN + "cat,dog,bird\n", "line 6: 3 cells"),
        (CLEAN + 'cat,"dog\ncat,dog\n', "quotation mark"),
        (CLEAN + "\x1b[1mcat,dog\n", "line 6.*not a name"),
        (CLEAN + "Cat,dog\n", "'Cat'.*ignore_case"),
        ("a,b,choice\ncat,dog,cat\ncat,dog,bird\n", "line 3.*'bird'"),
        ("a,b,choice\ncat,dog,cat\ncat,dog,\n", "line 3"),
        ("a,b,choice\ncat,dog,1\ncat,dog,0\n", "line 3.*a_won or b_won"),
        ("a,b,wins_a,wins_b\ncat,dog,1,-1\n", "line 2: wins_b"),
        ("a,b,wins_a,wins_b\ncat,dog,1,nan\n", "line 2: wins_b"),
        ("a;b;wins_a;wins_b\ncat;dog;1.234;1\n", "line 2.*thousands"),
        ('a,b,wins_a,wins_b\ncat,dog,"1,234",1\n', "line 2.*thousands"),
        ("a,b,wins_a,wins_b\ncat,dog,1,1\nTotal,,1,1\n", "line 3"),
        ("winner,loser,user,rater\ncat,dog,x,y\n", "'user' and 'rater'"),
    ],
)
def test_a_bad_file_names_its_line(text, cause):
    with pytest.raises(pairwise.VotesError, match=f"^votes.csv: .*{cause}"):
        read(text)


def test_another_encoding_is_named():
    for encoding in "cp1252", "utf-16":
        with pytest.raises(pairwise.VotesError, match="encoding"):
            read(CLEAN, encoding)


def test_arrays():
    assert wins(pairwise.from_arrays(np.array([3, 1]), [1.0, 2.0], count=[2, 1])) == {(3, 1): 2, (1, 2): 1}
    assert wins(pairwise.from_arrays(a=[1, 1], b=[0, 0], a_won=[True, False])) == {(1, 0): 1, (0, 1): 1}
    for cause, arrays in {
        "length": ([1], [2, 3]),
        "index 1": ([1, np.nan], [2, 3]),
        "expected": ([1],),
    }.items():
        with pytest.raises(pairwise.VotesError, match=cause):
            pairwise.from_arrays(*arrays)


def test_public_votes(data):
    assert len(pairwise.read_votes(data / "svg" / "votes.csv")) == 17_286
    scales = pairwise.fit_groups(pairwise.read_votes(data / "votes" / "tone_mapping.csv"))
    assert [len(scale.items) for scale in scales.values()] == [7] * 5
