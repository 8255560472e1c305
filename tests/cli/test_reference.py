from cli_reference import PAGE, reference


def test_the_command_reference_is_fresh():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run `python tests/cli_reference.py`."
