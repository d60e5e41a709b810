"""The rule `archive-traversal`."""

from reviewlab.rules.example import new_file, new_method, new_view
from reviewlab.rules.security._flow_rule import make_flow_rule

RULE = make_flow_rule(
    name="archive-traversal",
    summary="The name of an archive's entry chooses where a file is written (Zip Slip).",
    reason="An entry named `../../x` is written outside the folder, over the server's own code or settings.",
    advice='Resolve each path and check that it is still inside the folder. Give `tarfile` `filter="data"`.',
    severity="major",
    confidence=0.8,
    cwe=22,
    sink="archive",
    title="The entry names from {source} control the file path in {sink}",
    consequence="An entry with `../` in its name is written outside the folder that it is unpacked into.",
    bad=[
        new_file(
            "themes.py",
            "import os, zipfile",
            "def unpack(upload, folder):",
            "    archive = zipfile.ZipFile(upload)",
            "    for name in archive.namelist():",
            '        open(os.path.join(folder, name), "wb").write(archive.read(name))  <- major',
        ),
        new_view('tarfile.open(fileobj=request.files["theme"]).extractall(THEMES)  <- major', imports="import tarfile"),
        new_method(
            "void unpack(ZipEntry entry, InputStream data, Path folder) throws IOException",
            "Files.copy(data, folder.resolve(entry.getName()));  <- major",
        ),
    ],
    near_misses=[
        new_view(
            'tarfile.open(fileobj=request.files["theme"]).extractall(THEMES, filter="data")', imports="import tarfile"
        ),
        new_method(
            "void unpack(ZipEntry entry, InputStream data, Path folder) throws IOException",
            "Path target = folder.resolve(entry.getName()).normalize();",
            'if (!target.startsWith(folder)) throw new IOException("outside");',
            "Files.copy(data, target);",
        ),
    ],
)
