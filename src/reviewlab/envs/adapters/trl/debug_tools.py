"""The debugging environment as tools for `environment_factory`. TRL shows a model the docstring of each."""

from reviewlab.envs.adapters.trl.tools import TaskFile, Tools, load_tasks_once


class DebugTools(Tools):
    """The debugging environment. `tasks` is a file of debugging tasks, or a `DebugTasks`.

    It has the tools for a repository only if the tasks hold one, since TRL shows a model every tool.
    """

    _name = "debug"

    def __new__(cls, tasks: TaskFile = None, *args: object, **options: object) -> "DebugTools":
        has_repository = cls is DebugTools and load_tasks_once("debug", tasks).has_repository_tasks
        return super().__new__(RepositoryTools if has_repository else cls)

    def analyze(self) -> str:
        """Run the visible tests, and explain the first failure."""
        return self._act("analyze")

    def test(self, code: str) -> str:
        """Run the visible tests on a program, without spending an attempt.

        Args:
            code: The whole program.
        """
        return self._act("test", code=code)

    def fix(self, code: str) -> str:
        """Spend an attempt on a fixed program. The hidden tests are run too.

        Args:
            code: The whole program.
        """
        return self._act("fix", code=code)

    def submit(self) -> str:
        """End the episode with the latest program."""
        return self._act("submit")


class RepositoryTools(DebugTools):
    """The tools for both kinds of task. A subclass of yours that plays repository tasks starts from here."""

    def view(self, path: str = ".", line: int | None = None, end_line: int | None = None) -> str:
        """List a folder of the repository, or show a file with line numbers.

        Args:
            path: The file or folder, from the repository's root.
            line: The first line to show.
            end_line: The last line to show.
        """
        return self._act("view", path=path, line=line, end_line=end_line)

    def search(self, text: str, path: str | None = None) -> str:
        """List the lines of the repository that hold a text, in any case.

        Args:
            text: Plain text, and not a pattern.
            path: The file or folder to look in.
        """
        return self._act("search", text=text, path=path)

    def edit(self, path: str, old_text: str | None = None, new_text: str | None = None, code: str | None = None) -> str:
        """Replace a piece of a file in the repository, or write a whole file.

        Args:
            path: The file.
            old_text: The exact text to replace, which must occur once.
            new_text: What replaces it.
            code: The whole file, in place of old_text and new_text.
        """
        return self._act("edit", path=path, old_text=old_text, new_text=new_text, code=code)

    def run(self, command: str) -> str:
        """Run a shell command at the repository's root.

        Args:
            command: The command.
        """
        return self._act("run", command=command)

    def test(self, code: str | None = None, tests: list[str] | None = None) -> str:
        """Run the visible tests, without spending an attempt.

        Args:
            code: The whole program, if the task is one program and not a repository.
            tests: In a repository, only these tests or test files.
        """
        return self._act("test", code=code, tests=tests)

    def fix(self, code: str | None = None) -> str:
        """Spend an attempt on your changes. The hidden tests are run too.

        Args:
            code: The whole program, if the task is one program and not a repository.
        """
        return self._act("fix", code=code)

    def submit(self) -> str:
        """End the episode, and have your changes graded."""
        return self._act("submit")
