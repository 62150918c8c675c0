def test_a_users_files_among_the_results_are_set_aside_and_old_results_go(project):
    own = {"figures/mine.svg": "<svg/>", "models/band_power/notes.txt": "kept"}
    own["models/first/model.json"] = (project.results / "models/other/model.json").read_text()
    for name, text in own.items():
        (project.results / name).parent.mkdir(exist_ok=True)
        (project.results / name).write_text(text)
    project.edit(lambda study: study["models"].pop("other"))
    assert "set_aside" in project.call("szfuse", "run", "--prune")
    aside = project.results / "set_aside"
    assert {p.relative_to(aside).as_posix(): p.read_text() for p in aside.rglob("*.*")} == own
    assert [p.name for p in project.results.glob("models/*")] == ["band_power"]
