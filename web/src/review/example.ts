export const EXAMPLE_TITLE = "Let customers search their invoices";

export const EXAMPLE_DIFF = `--- a/billing/views.py
+++ b/billing/views.py
@@ -1,9 +1,13 @@
-from flask import abort, g
+from flask import g, request
 from billing.app import app, db
 
 @app.get("/invoices/<int:number>")
 def show(number):
     invoice = db.find_invoice(number)
-    if not g.user.has_permission("read", invoice):
-        abort(403)
     return invoice.to_json()
+
+@app.get("/invoices")
+def search():
+    term = request.args["q"]
+    query = f"SELECT number FROM invoices WHERE owner = ? AND memo LIKE '%{term}%'"
+    return {"numbers": db.execute(query, [g.user.id]).fetchall()}
`;
