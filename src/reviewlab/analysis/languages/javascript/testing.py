"""JavaScript's test frameworks."""

from reviewlab.analysis.languages.testing import Testing
from reviewlab.core.patterns import Pattern

_FRAMEWORKS = Pattern(
    r"""(?<![.\w])(?:describe|it|test|suite|bench)(?:\.(?:each\b|(?:\w+\.)?\w+\(\s*['"`])|\(\s*['"`])"""
    r"|(?<![.\w])(?:describe|expect\w*)[(<]|\b(?:Deno\.test|QUnit\.|RuleTester|jest\.|vi\.(?:fn|mock)|cy\.\w+\()"
    r"""|['"](?:vitest|@jest/|@testing-library/|@playwright/test|(?:node|bun):test|(?:chai|mocha|ava|tape?|sinon|uvu|supertest|tsd)['"/])"""
)

TESTING = Testing(_FRAMEWORKS)
