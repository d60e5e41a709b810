import pytest

from tests.analysis.taint.reviewing import route, verdict

SHELL, SQL, XSS, PATH = "command-injection", "sql-injection", "cross-site-scripting", "path-traversal"


@pytest.mark.parametrize(
    ("body", "arrives"),
    [
        ("const x = `ls ${q.trim()}`", True),
        ("const { name: x = 'a' } = req.body", True),
        ("const { body: { x } } = req", True),
        ("const [, x] = q.split(':')", True),
        ("const o = { a: q, b: 'ls' }; const x = o.b", False),
        ("const o = { ...req.body }; const { x } = o", True),
        ("const x = q ?? 'ls'", True),
        ("const x = +q", False),
        ("const x = parseInt(q, 10)", False),
        ("const x = { a: 'ls' }[q]", False),
        ("const x = q.split(',').map(Number).join(' ')", False),
        ("const x = q.split(',').map((one) => `'${one}'`).join(' ')", True),
        ("const x = q.split(',').map(() => '?').join(' ')", False),
        ("const x = Object.keys(req.body).filter((key) => NAMES.includes(key)).join(' ')", False),
        ("const x = Object.entries(req.body).filter(([k]) => NAMES.has(k)).map(([k]) => k).join(' ')", False),
        ("const x = Object.entries(req.body).filter(([k]) => NAMES.has(k)).map(([k, v]) => v).join(' ')", True),
        ("const parts = ['ls']; parts.push(q); const x = parts.join(' ')", True),
        ("let x = 'ls'; req.body.names.forEach((name) => { x += name })", True),
        ("const x = await new Promise((done) => req.on('data', (chunk) => done(chunk)))", True),
        ("const x = await Promise.resolve(q).then((text) => text.trim())", True),
        ("const x = q.replace(/[^a-z]/g, '')", False),
        ("const x = q.replace(/[^a-z]/, '')", True),
        ("const x = require('util').format('ls %s', q)", True),
        ("const x = (await User.findOne({ where: { q } })).shell", False),
        ("if (!/^[a-z]+$/.test(q)) return; const x = q", False),
        ("if (!/[a-z]+/.test(q)) return; const x = q", True),
        ("if (NAMES.indexOf(q) === -1) return; const x = q", False),
        ("if (!NAMES.includes(req.query.a)) return; const x = req.query.a", False),
        ("const isKnown = NAMES.includes(q); if (!isKnown) return; const x = q", False),
        ("if (typeof q !== 'string') return; const x = q", True),
        ("const x = NAMES.includes(q) ? q : 'ls'", False),
    ],
)
def test_input_is_followed_to_where_it_really_goes(body, arrives):
    assert verdict(route(f"{body};\ncp.exec(x)"), path="shop.js") == (SHELL if arrives else "")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("cp.execFile('ls', [q])", ""),
        ("cp.spawn('ls', [q], { shell: true })", SHELL),
        ("cp.spawn('sh', ['-c', q])", SHELL),
        ("await require('util').promisify(cp.exec)('ls ' + q)", SHELL),
        ("db.query('SELECT * FROM t WHERE a = ?', [q], (err, rows) => res.send(rows))", ""),
        ("db.query({ text: `SELECT * FROM t WHERE a = '${q}'` })", SQL),
        ("await prisma.$queryRaw`SELECT * FROM t WHERE a = ${q}`", ""),
        ("await pool.query`SELECT * FROM t WHERE a = ${q}`", ""),
        ("await knex('t').whereRaw('a = ' + q)", SQL),
        ("await repo.createQueryBuilder('t').where('t.a = :q', { q }).orderBy(q)", SQL),
        ("await repo.createQueryBuilder('t').where('t.a = :q', { q })", ""),
        ("if (typeof q !== 'string') return; db.collection('t').find({ q })", ""),
        ("db.collection('t').find(req.body)", "nosql-injection"),
        ("db.collection('t').find({ id: req.params.id })", ""),
        ("fs.readFile(path.join(ROOT, q), () => {})", PATH),
        ("fs.readFile(path.join(ROOT, path.basename(q)), () => {})", ""),
        ("const p = path.resolve(ROOT, q); if (!p.startsWith(ROOT + path.sep)) return; res.sendFile(p)", ""),
        ("if (req.query.f.includes('..')) return; fs.unlinkSync(ROOT + req.query.f)", ""),
        ("if (req.query.f.includes('..')) return; fs.unlinkSync(ROOT + req.query.g)", PATH),
        ("res.sendFile(q, { root: ROOT })", ""),
        ("await fs.promises.rm(req.file.path)", ""),
        ("res.status(404).send(`<p>${q}</p>`)", XSS),
        ("res.send({ q })", ""),
        ("res.send(req.body)", ""),
        ("res.json(q)", ""),
        ("res.type('text').send(q)", ""),
        ("res.redirect(q)", "open-redirect"),
        ("res.redirect(302, '/find?q=' + q)", ""),
        ("res.redirect(req.originalUrl)", ""),
        ("res.writeHead(302, { Location: q })", "open-redirect"),
        ("await axios({ url: q })", "request-forgery"),
        ("await Media.request(req.body)", ""),
        ("require('request')(q)", "request-forgery"),
        ("fs.writeFileSync(`${ROOT}/a.${q.split('.').pop()}`, '')", ""),
        ("await axios.post(HOOK, { url: q })", ""),
        ("await axios.get(`${BASE}/${q}`)", ""),
        ("const url = new URL(q); if (!HOSTS.has(url.hostname)) return; await fetch(url)", ""),
        ("new Function('a', q)", "code-injection"),
        ("redis.eval(SCRIPT, q)", ""),
        ("require('libxmljs').parseXml(q, { noent: true })", "xml-external-entities"),
        ("require('libxmljs').parseXml(q)", ""),
    ],
)
def test_each_sink_has_its_own_conditions(body, expected):
    assert verdict(route(body), path="shop.js") == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("http.createServer((a, b) => { b.end('<p>' + a.url) })", XSS),
        ("exports.show = function (req, res) { eval(req.headers.x) }", "code-injection"),
        ("module.exports = { show(request, reply) { eval(request.body.x) } }", "code-injection"),
        ("export function show() { return ({ query }: Request, res: Response) => eval(query.x) }", "code-injection"),
        ("router.get('/', async (ctx) => { ctx.body = `<p>${ctx.query.q}</p>` })", XSS),
        ("router.get('/', async (ctx) => { ctx.body = { q: ctx.query.q } })", ""),
        ("fastify.get('/', async (request) => eval(request.query.x))", "code-injection"),
        ("export async function POST(r) { const { url } = await r.json(); await fetch(url) }", "request-forgery"),
        ("export async function GET(r) { await fetch(new URL(r.url).searchParams.get('u')) }", "request-forgery"),
        ("export function GET(r, { params }) { eval(params.x) }", "code-injection"),
        ("export default ({ searchParams }) => <p dangerouslySetInnerHTML={{ __html: searchParams.q }} />", XSS),
        ("export default ({ searchParams }) => <p>{searchParams.q}</p>", ""),
        ("import { Query } from '@nestjs/common'\nclass C { f(@Query('q') q: string) { eval(q) } }", "code-injection"),
        ("import { Param } from '@nestjs/common'\nclass C { f(@Param('q', ParseIntPipe) q) { eval(q) } }", ""),
        ("const resolvers = { Query: { find: (_, { name }) => eval(name) } }", "code-injection?"),
        ("document.getElementById('a').innerHTML = location.hash.slice(1)", XSS),
        ("document.getElementById('a').textContent = location.hash.slice(1)", ""),
        ("$('#a').html(new URLSearchParams(window.location.search).get('q'))", XSS),
        ("location.href = new URLSearchParams(location.search).get('next')", "open-redirect"),
        ("fetch(new URLSearchParams(location.search).get('next'))", ""),
        ("fetch('/a').then((r) => r.json()).then((all) => all.forEach((one) => box.innerHTML += one.name))", f"{XSS}?"),
        ("fetch('/a').then((r) => r.text()).then((page) => { box.innerHTML = page })", ""),
        ("import { rm } from 'node:fs/promises'\napp.get('/', (req, res) => rm(req.query.a))", PATH),
        ("fetch('/a').then((r) => r.json()).then((answer) => { box.innerHTML = answer.error })", ""),
        ("client.interceptors.use((request) => eval(request.headers.x))", ""),
    ],
)
def test_each_framework_has_its_own_inputs(code, expected):
    assert verdict(f"{code}\n", path="shop.tsx") == expected


def test_the_scripts_of_a_page_are_read():
    page = "<p>{{ name }}</p>\n<script>\ndocument.write(location.hash)\n</script>\n"

    assert verdict(page, path="templates/shop.html") == XSS


def test_a_component_gives_its_variables_to_its_template():
    script = "const route = useRoute()\nconst note = computed(() => route.query.note)"

    assert (
        verdict(f'<script setup>\n{script}\n</script>\n<template><p v-html="note" /></template>\n', path="A.vue") == XSS
    )
