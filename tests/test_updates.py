"""`python start.py update`: corrections come in, work stays, and an unfit zip changes nothing."""

import json
import re
import signal
import zipfile
from pathlib import Path

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbf_jupyter.updates import release
from rbf_jupyter.updates.cells import RECORD, as_bytes, merge, with_record
from rbf_jupyter.updates.release import MANIFEST, Release
from tools import ROOT, git, update
from tools.edition import read_edition
from tools.edition.pages import edition_pages
from tools.homework import masters
from tools.homework.bundle import bundle

SET = "notebooks/homework/hw01.ipynb"


def cells(text):
    """Cells from a line such as "a b=mine": an id, and a text if it is not the id."""
    pairs = [word.partition("=") for word in text.split()]
    return [{"cell_type": "markdown", "id": a, "metadata": {}, "source": [b or a]} for a, _, b in pairs]


def handed_out(text):
    return with_record(as_bytes({"cells": cells(text), "metadata": {}, "nbformat": 4, "nbformat_minor": 5}))


def worked_in(content, text):
    return {**json.loads(content), "cells": cells(text)}


def texts(notebook):
    return " ".join("".join(cell["source"]) for cell in notebook["cells"])


@pytest.mark.parametrize(
    ("mine", "new", "merged", "refusals"),
    [
        ("a b=mine c", "a=fix b c", "fix mine c", 0),
        ("a b=mine c", "a b=fix c", "a mine c", 1),
        ("a b=fix c", "a b=fix c", "a fix c", 0),
        ("a b x c", "a b n c", "a b x n c", 0),
        ("x a b c y", "n a b c m", "x n a b c y m", 0),
        ("a b x c", "a c", "a x c", 0),
        ("a b=mine c", "a c", "a mine c", 1),
        ("a c", "a=fix b c", "fix c", 0),
        ("a c", "a b=fix c", "a c", 1),
        ("c a b", "a=fix b c", "c fix b", 0),
        ("a x b=mine c", "c b a", "c mine a x", 0),
        ("a pasted=b c", "a b=fix c", "a fix c", 0),
        ("a b b=mine c", "a b=fix c", "a fix mine c", 0),
    ],
)
def test_a_cell_that_was_left_alone_is_corrected_and_any_other_stays(mine, new, merged, refusals):
    result = merge(worked_in(handed_out("a b c"), mine), json.loads(handed_out(new)), [])
    assert (texts(result.notebook), len(result.refused)) == (merged, refusals)


def versions(mark, added):
    words = st.lists(st.sampled_from([*"abcde", *added]), unique=True)
    return st.builds(
        lambda names, changed: " ".join(f"{n}={mark}{n}" if n in changed else n for n in [*names, "z"]),
        words,
        words,
    )


@given(versions("mine", "xy"), versions("fix", "nm"))
def test_no_work_is_ever_lost_and_a_second_merge_changes_nothing(mine, new):
    notebook, later = worked_in(handed_out("a b c d e z"), mine), json.loads(handed_out(new))
    merged = merge(notebook, later, []).notebook
    own = set(texts(notebook).split()) - set("abcdez")
    fixes = {f"fix{name}" for name in "abcde" if name in mine.split()} & set(texts(later).split())
    assert own | fixes <= set(texts(merged).split())
    assert len({cell["id"] for cell in merged["cells"]}) == len(merged["cells"])
    assert merge(merged, later, []).notebook == merged


def test_an_answer_is_known_by_its_grade_id_when_the_lecturer_has_made_its_cell_anew():
    def graded(text):
        notebook = worked_in(handed_out(""), text)
        notebook["cells"][0]["metadata"] = {"nbgrader": {"grade_id": "ex1"}}
        del notebook["metadata"][RECORD]
        return json.loads(with_record(as_bytes(notebook)))

    mine = graded("a=blank b")
    mine["cells"][0]["source"] = "mine"
    assert texts(merge(mine, graded("anew=blank b=fix"), []).notebook) == "mine fix"


WEEK_1 = {"start.py": b"1", "rbflib/a.py": b"1", "rbflib/old/b.py": b"1", SET: handed_out("hint answer")}
WEEK_2 = {"start.py": b"2", "rbflib/a.py": b"2", "rbflib/py.typed": b"", SET: handed_out("hint=fix answer n")}


def zipped(path, files, title="Spring", day=2, extra=()):
    manifest = Release(files, title, f"2027-03-0{day}T08:00:00+00:00").manifest()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {MANIFEST: manifest, **files, **dict(extra)}.items():
            if content is not None:
                archive.writestr(f"rbf-course/{name}", content)
    return path


def state(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def folder(tmp_path):
    """Week 1, unpacked, with an answer typed in."""
    with zipfile.ZipFile(zipped(tmp_path / "week-1.zip", WEEK_1, day=1)) as archive:
        archive.extractall(tmp_path / "μάθημα z łąki")
    folder = tmp_path / "μάθημα z łąki/rbf-course"
    (folder / SET).write_bytes(as_bytes(worked_in(WEEK_1[SET], "hint answer=mine")))
    return folder


def take(new, folder, *options):
    return update.main([str(new), "--folder", str(folder), *options])


def shown(folder):
    return texts(json.loads((folder / SET).read_bytes()))


def test_an_update_backs_up_and_says_what_it_did_and_what_it_could_not(folder, tmp_path, capsys):
    (folder / "rbflib/a.py").write_text("mine")
    (folder / "notes.txt").write_text("mine")
    before = state(folder)
    assert take(new := zipped(tmp_path / "new.zip", WEEK_2), folder) == 0
    after, said = state(folder), capsys.readouterr().out
    assert shown(folder) == "fix mine n" and after["start.py"] == b"2" and after["rbflib/py.typed"] == b""
    assert after["rbflib/a.py"] == after["notes.txt"] == b"mine" and not (folder / "rbflib/old").exists()
    (backup,) = (folder / "updates").iterdir()
    assert state(backup / "before") == {name: before[name] for name in ("start.py", "rbflib/old/b.py", SET)}
    assert state(backup / "new") == {"rbflib/a.py": b"2"}
    assert f"updated 2 of the cells in {SET}" in said and "every correction of rbflib/a.py" in said
    assert said.startswith((backup / "what-changed.txt").read_text("utf-8"))

    take(new, folder)
    assert state(folder) == after and "up to date" in capsys.readouterr().out


def test_a_notebook_saved_from_a_window_that_stayed_open_is_updated_again(folder, tmp_path):
    take(new := zipped(tmp_path / "new.zip", WEEK_2), folder)
    (folder / SET).write_bytes(as_bytes(worked_in(WEEK_1[SET], "hint answer=more")))
    take(new, folder)
    assert shown(folder) == "fix more n"


@pytest.mark.parametrize(
    "content", [b'{"cells": [', b"[]", as_bytes({"cells": cells("own"), "metadata": {}})]
)
def test_a_damaged_or_unrelated_notebook_stays(folder, tmp_path, capsys, content):
    (folder / SET).write_bytes(content)
    take(zipped(tmp_path / "new.zip", WEEK_2), folder)
    assert (folder / SET).read_bytes() == content and "stays as it is" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"title": "Autumn"}, 'the course "Autumn".*--renamed'),
        ({"extra": {MANIFEST: None}}, "not a release of this course"),
        ({"extra": {MANIFEST: None, "rbflib/network.py": b""}}, "older"),
        ({"extra": {MANIFEST: b"[]"}}, "list of files is damaged"),
        ({"extra": {"start.py": b"changed"}}, "start.py is missing, or is not as it was published"),
        ({"extra": {"../../evil.py": b""}}, "leads out"),
        ({"extra": {"C:/evil.py": b""}}, "leads out"),
        ({"files": {**WEEK_2, "../evil.py": b""}, "extra": {"../evil.py": None}}, "leads out"),
        ({"files": {**WEEK_2, ".venv/evil.py": b""}}, "leads out"),
        ({"extra": {"zeros": bytes(10**6)}}, "too large"),
    ],
)
def test_an_unfit_zip_is_refused_and_changes_nothing(folder, tmp_path, monkeypatch, capsys, changes, cause):
    monkeypatch.setattr(release, "MOST_BYTES", 10**6)
    new = zipped(tmp_path / "new.zip", **{"files": WEEK_2, **changes})
    before = state(tmp_path)
    with pytest.raises(SystemExit, match="1"):
        take(new, folder)
    assert re.search(cause, capsys.readouterr().err) and state(tmp_path) == before


def test_an_older_release_a_cut_off_download_and_a_lecturers_copy_are_refused(folder, tmp_path, capsys):
    take(new := zipped(tmp_path / "new.zip", WEEK_2, title="Renamed"), folder, "--renamed")
    (tmp_path / "clone/instructor").mkdir(parents=True)
    (tmp_path / "cut.zip").write_bytes(new.read_bytes()[:-40])
    for path, where, cause in [
        (zipped(tmp_path / "old.zip", WEEK_1, "Renamed", day=1), folder, "it is older"),
        (tmp_path / "cut.zip", folder, "Download it again"),
        (new, tmp_path, "not the course's folder"),
        (new, tmp_path / "clone", "a lecturer's copy"),
    ]:
        with pytest.raises(SystemExit):
            take(path, where)
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
@pytest.mark.parametrize("count", range(1, 6))
def test_ctrl_c_leaves_the_old_release_or_the_new_one(folder, tmp_path, monkeypatch, step, count):
    new, before, calls, method = zipped(tmp_path / "new.zip", WEEK_2), state(folder), [], getattr(Path, step)

    def interrupted(*arguments):
        calls.append(method(*arguments))
        if len(calls) == count:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(Path, step, interrupted)
        if step == "write_bytes":
            with pytest.raises(SystemExit, match="130"):
                take(new, folder)
            assert {k: v for k, v in state(folder).items() if not k.startswith("updates/")} == before
        take(new, folder)
    assert shown(folder) == "fix mine n" and len(calls) >= count


@pytest.mark.slow
@pytest.mark.skipif(not masters.master_paths(), reason="this course has no instructor/")
def test_a_folder_from_the_release_before_updates_becomes_this_one_with_its_work(tmp_path):
    if not (
        archive := git(
            ROOT, "archive", "--format=zip", "a20fb6a", "--", ".", ":!instructor", ":!.ci", ":!.github"
        )
    ):
        pytest.skip("this needs the repository's history")
    (tmp_path / "old.zip").write_bytes(archive)
    zipfile.ZipFile(tmp_path / "old.zip").extractall(folder := tmp_path / "mine")
    worked = [SET, "notebooks/08_orthogonal_least_squares.ipynb"]
    for name in worked:
        notebook = nbformat.read(folder / name, 4)
        notebook.cells.insert(3, nbformat.v4.new_code_cell("mine = 1"))
        nbformat.write(notebook, folder / name)
    edition = read_edition()
    (new := tmp_path / "new.zip").write_bytes(bundle(edition, edition_pages(edition)))

    take(new, folder)
    wanted, found = release.read_release(new).files, state(folder)
    assert {name for name in found if not name.startswith("updates/")} == {MANIFEST, *wanted}
    assert [name for name in sorted(wanted) if found[name] != wanted[name]] == sorted(worked)
    for name in worked:
        mine, fresh = ([cell.source for cell in masters.parse(each[name]).cells] for each in (found, wanted))
        mine.remove("mine = 1")
        assert mine == fresh
