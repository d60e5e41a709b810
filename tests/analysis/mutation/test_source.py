from reviewlab.analysis.mutation.source import PythonSource


def test_an_edit_lands_in_place_after_characters_of_several_bytes():
    source = PythonSource('name = "é"\r\nprint("→", name)\r\n')
    argument = source.tree.body[1].value.args[1]

    assert source.text(argument) == "name"
    assert source.replace_node(argument, "other") == 'name = "é"\r\nprint("→", other)\r\n'
