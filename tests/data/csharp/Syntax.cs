global using System;
using static System.Math;
using Rows = System.Collections.Generic.List<int>;

namespace Shop.Api;

[Authorize(Roles = "Staff"), Route("orders")]
public sealed partial class Orders<T>(IStore store, int size = 1) : Base(store), IOrders<T> where T : class
{
    private readonly int _first = 1, _last;
    public event EventHandler Changed { add { _handlers += value; } remove { } }
    public required int Count { get; private set; } = 3;
    public int First => _first;
    public int Last { get { return _last; } set => _last = value; }
    public int this[int at] => at;
    public Orders(int size) : this(null, size) { }
    static Orders() { }
    ~Orders() { }
    public static Orders<T> operator +(Orders<T> a, Orders<T> b) => a;
    public static implicit operator int(Orders<T> orders) => orders.Count;
    int IOrders<T>.Size() => 1;
#if DEBUG
    void Trace() { }
#elif STAGING
    void Trace(string text) { }
#else
    void Trace(int level) { }
#endif

    [HttpGet("{id}")]
    public async Task<int> Load<U>([FromRoute] int id, string? name = null, params int[] others)
    {
        using var file = Open();
        await using (var copy = Open()) { lock (this) { _last++; } }
        if (name is null or { Length: > 9 } || id is not (1 or 2) && store is Cache { Size: 0 } cache) return 0;
        var order = store?.Find(id: 1, out var found)?.Lines?[0]!.Order ?? throw new Missing("a") { Code = 1 };
        name ??= id switch { 1 or 2 when found => "few", > 9 => $"{(found ? "many" : "none"),3:N}", _ => @"a""b" };
        switch (id) { case 1: case > 5 when found: break; default: goto case 1; }
        foreach (var (key, value) in others) { continue; }
        for (int at = 0; at < 1; at++) { do { } while (found); }
        try { await Task.Delay(1).ConfigureAwait(false); } catch (Missing e) when (e.Code > 0) { throw; } finally { }
        var open = from one in store.All where one.IsOpen select new { one.Id, Total = 1.5m };
        app.MapGet("/a", () => 1).WithName("a").RequireAuthorization();
        Use(x => x, async (int a, int b) => { }, delegate (int x) { }, (long)id, store as Cache, typeof(Dictionary<,>));
        Use(default, nameof(id), new[] { 1 }, [1, .. others], (1, b: 2), order with { Code = 1 }, others[^1], others[1..]);
        Use("""a "raw" string""", $$"""{"id": {{id}}}""", "bytes"u8, '\'', base.Size, global::Shop.Limits.Most);
        int Twice(int value) => 2 * value;
        return Twice(id);
    }

    IEnumerable<int> List() { yield return 1; yield break; }
}

public record struct Price(int Amount) : IPrice;
enum State { Open = 1, Closed }
interface IStore { void Clear(); }
delegate void Notify();
static class Texts { extension(string text) { public bool IsLong() => text.Length > 9; } }
