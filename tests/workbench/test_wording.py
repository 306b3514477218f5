from catalode.workbench.kit.wording import option, without_commands


def test_a_message_keeps_its_cause_and_its_remedy_but_names_no_command():
    said = '"--x" is wrong. Correct it with `catalode curate` and retry. `catalode log` lists them.'
    assert without_commands(said) == '"--x" is wrong. Correct it and retry.'
    assert without_commands("a: 1 --b is odd. Pass --decimal.\nb.") == "a: 1 --b is odd.\nb."


def test_zero_is_an_options_value():
    assert [option("as-of", it) for it in (0, None, True)] == [["--as-of", 0], [], ["--as-of"]]
