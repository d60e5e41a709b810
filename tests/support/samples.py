"""Small changes that many tests need."""

GUARDED = """\
def delete_report(user, report):
    if not user.is_admin:
        raise PermissionDenied()
    report.delete()
"""
UNGUARDED = """\
def delete_report(user, report):
    report.delete()
"""
CONFLICT = "<<<<<<< HEAD\nport = 80\n=======\nport = 8080\n>>>>>>> feature\n"

# In pieces, so that no scanner takes this file for a leak.
TOKEN = "ghp" + "_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def rules(review):
    return [finding["rule"] for finding in review["findings"]]


def coverage(review):
    return {file["new_path"] or file["old_path"]: file["coverage"] for file in review["files"]}


HOSTILE_MARKUP = "<!--</script><script>alert(1)</script><img src=x onerror=alert(2)>"
