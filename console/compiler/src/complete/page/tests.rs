//! Tests the reader on small samples in the form of rustdoc's HTML.

use expect_test::{Expect, expect};

use super::Page;

/// Compares the page's docs, and the kind, name, signature and docs of each member.
fn check(html: &str, expected: Expect) {
    let page = Page::read(html);
    let mut lines = Vec::from_iter((!page.doc.is_empty()).then(|| format!("doc {:?}", page.doc)));
    for it in page.members {
        lines.push(format!("{} {} `{}` {:?}", it.kind, it.label, it.detail, it.doc));
    }
    expected.assert_eq(&lines.join("\n"));
}

/// Returns the section of one member, without docs.
fn section(id: &str, header: &str) -> String {
    format!(r#"<section id="{id}"><h4 class="code-header">{header}</h4></section>"#)
}

/// Returns an impl of the trait at `path`, with one method.
fn trait_impl(path: &str, subject: &str, method: &str) -> String {
    let name = path.rsplit(':').next().unwrap();
    format!(
        r#"<section id="impl-{name}-for-{subject}"><h3 class="code-header">impl
        <a title="trait {path}">{name}</a> for {subject}</h3></section>{}"#,
        section(&format!("method.{method}"), &format!("fn {method}(&amp;self)"))
    )
}

#[test]
fn the_items_own_docs_become_plain_text() {
    check(
        r#"<nav><dt><a class="fn">sidebar</a></dt></nav><section id="main-content">
        <details class="toggle top-doc"><div class="docblock"><p>A <code>Vec&lt;T&gt;</code>.</p><p>Write &amp;lt;.</p></div></details>
        <p>Not part of the docs.</p>"#,
        expect![[r#"doc "A Vec<T>.\nWrite &lt;.""#]],
    );
    check("", expect![]);
    check(r#"<dt><section id="method.cut"><h4 class="code-"#, expect![]);
}

#[test]
fn a_module_lists_its_stable_items_and_reexports() {
    check(
        r#"<dt><a class="mod" href="ai/index.html">ai</a></dt><dd>Enemies.</dd>
        <dt><a class="struct">Hit<wbr>Box</a></dt>
        <dt><a class="fn">spawn</a></dt><dd>Adds <em>one</em>.</dd>
        <dt><a class="static">LIMIT</a></dt>
        <dt><a class="derive">State</a></dt>
        <dt><a class="keyword">match</a></dt>
        <dt><a class="fn">old</a><span class="stab deprecated">Deprecated</span></dt>
        <dt><a class="fn">nightly</a><span class="stab unstable">Experimental</span></dt>
        <dt id="reexport.Vec2"><code>pub use glam::<a>Vec2</a>;</code></dt>"#,
        expect![[r#"
            module ai `mod ai` "Enemies."
            type HitBox `struct HitBox` ""
            function spawn `fn spawn` "Adds one."
            constant LIMIT `static LIMIT` ""
            macro State `derive State` ""
            type Vec2 `pub use glam::Vec2;` """#]],
    );
}

#[test]
fn fields_and_variants_are_members_but_the_fields_of_a_variant_are_not() {
    check(
        r#"<span id="structfield.x"><code>x: <a>f32</a></code></span><div class="docblock"><p>Across.</p></div>
        <span id="structfield.y"><code>y: f32</code></span>
        <h2>Implementations</h2><div class="docblock"><p>Not about y.</p></div>"#,
        expect![[r#"
            field x `x: f32` "Across."
            field y `y: f32` """#]],
    );
    check(
        &(section("variant.Hit", "Hit { damage: u8 }")
            + &section("variant.Hit.field.damage", "damage: u8")),
        expect![[r#"variant Hit `Hit { damage: u8 }` """#]],
    );
}

#[test]
fn a_function_is_a_method_if_it_takes_self() {
    let members = [
        section("method.new", "pub fn new() -&gt; Self"),
        section("method.grow", "pub fn grow(\n    &amp;mut self,\n    by: f32,\n)"),
        section(
            "method.pin",
            r#"pub fn pin(self: Box&lt;Self&gt;)<div class="where">where T: Copy</div>"#,
        ),
        section("method.new-1", "pub fn new(second: u8) -&gt; Self"),
        section("associatedconstant.ZERO", "pub const ZERO: Self"),
        section("associatedtype.Output", "type Output = f32"),
    ];
    check(
        &members.concat(),
        expect![[r#"
        function new `fn new() -> Self` ""
        method grow `fn grow(&mut self, by: f32)` ""
        method pin `fn pin(self: Box<Self>)` ""
        constant ZERO `const ZERO: Self` """#]],
    );
}

#[test]
fn a_method_has_its_own_docs_and_is_left_out_if_deprecated() {
    check(
        r#"<details><summary><section id="method.len"><h4 class="code-header">pub fn len(&amp;self)</h4></section></summary>
        <div class="docblock">Counts. <a>Read more</a></div></details>
        <details><summary><section id="method.size"><h4 class="code-header">pub fn size(&amp;self)</h4></section>
        <div class="stab deprecated">Deprecated</div></summary><div class="docblock">Old.</div></details>"#,
        expect![[r#"method len `fn len(&self)` "Counts.""#]],
    );
}

#[test]
fn only_useful_traits_contribute_methods() {
    let impls = [
        trait_impl("core::clone::Clone", "Vec2", "clone"),
        trait_impl("core::fmt::Debug", "Vec2", "fmt"),
        trait_impl("alloc::string::ToString", "T", "to_string"),
        trait_impl("game::Health", "Vec2", "heal"),
        trait_impl("other::Downcast", "T", "as_any"),
    ];
    check(
        &impls.concat(),
        expect![[r#"
        method clone `fn clone(&self)` ""
        method to_string `fn to_string(&self)` ""
        method heal `fn heal(&self)` """#]],
    );
}

#[test]
fn a_traits_implementors_are_left_out() {
    let page = [
        section("tymethod.walk", "fn walk(&amp;self)"),
        r#"<h2 id="implementors">Implementors</h2>"#.into(),
        trait_impl("game::Actions", "Actor", "hidden"),
    ];
    check(
        &page.concat(),
        expect![[r#"
        method walk `fn walk(&self)` """#]],
    );
}
