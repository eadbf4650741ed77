use std::sync::Arc;

use serde_json::{Value as Json, json};
use storybook_syntax::{Dialect, STACK_BYTES, parse_module};

use super::ir::Atom;
use super::*;

struct LibraryLinker;

impl Linker for LibraryLinker {
    fn link(&self, _: &Module, specifier: &Atom) -> Option<Arc<Module>> {
        let text = "export const sizes = ['sm', 'md']; export default { tone: 'warm' }";
        (specifier == "./lib.js").then(|| parse_bundle("lib", text))
    }
}

fn parse_bundle(key: &str, text: &str) -> Arc<Module> {
    Arc::new(Module::from_bundle(key.into(), &Arc::new(text.to_owned())).unwrap())
}

fn evaluate_export_x(module: Arc<Module>) -> Json {
    let evaluate = move || {
        let mut interpreter = Interpreter::new(&LibraryLinker);
        let id = interpreter.instantiate(&module);
        let namespace = interpreter.get_namespace(id);
        let value = interpreter.get_field(&namespace, "x");
        interpreter.to_json(&value, Certainty::Certain)
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(evaluate).unwrap().join().unwrap()
}

#[track_caller]
fn assert_evaluates_to(script: &str, expected: Json) {
    assert_eq!(evaluate_export_x(parse_bundle("main", &format!("{script};export {{ x }}"))), expected, "{script}");
}

#[test]
fn edge_case_arguments_match_javascript_or_are_unknown() {
    assert_evaluates_to(
        "const x=[[1,2,3].at(-1.5),[1,2,3].slice(-1.5),[1,2].join(void 0),1e20|0]",
        json!([3, [3], "1,2", 1_661_992_960]),
    );
    for unknown in ["'abc'.charAt(-1)", "'abc'.substring(2,0)", "parseInt('1e3')", "new Set([1]).size", "'é'[0]"] {
        assert_evaluates_to(&format!("const x={unknown}"), json!({"$": "unknown"}));
    }
    assert_evaluates_to("const x=[1,2];delete x[0]", json!({"$": "unknown"}));
}

#[test]
fn long_string_operations_consume_fuel() {
    let long_string = "const s='x'.repeat(1e6);";
    assert_evaluates_to(&format!("{long_string}const x=`{}`", "${s}".repeat(4000)), json!({"$": "unknown"}));
    assert_evaluates_to(&format!("{long_string}const x=(()=>{{for(;;)s.length}})()"), json!({"$": "unknown"}));
    assert_evaluates_to(
        &format!("{long_string}const x=(()=>{{let a=Object;for(;;)a=a[s]}})()"),
        json!({"$": "unknown"}),
    );
}

#[test]
fn applies_assignments_in_source_order() {
    assert_evaluates_to("let a={};a.args={n:1};const x={...a.args};a.args={n:2}", json!({"n": 1}));
    assert_evaluates_to(
        "function T(){};const x=[T.bind({})];const y=x[0];y.args=1;x.push(y.args)",
        json!([{"$": "function"}, 1]),
    );
    assert_evaluates_to("const a={},x=a;a.late=true", json!({"late": true}));
}

#[test]
fn follows_imports() {
    assert_evaluates_to(
        "import d,{sizes as s} from './lib.js';const x=[void 0,...s,d.tone]",
        json!([{"$": "undefined"}, "sm", "md", "warm"]),
    );
    assert_evaluates_to("import {a} from './gone.js';const x={a,b:1}", json!({"a": {"$": "unknown"}, "b": 1}));
}

#[test]
fn evaluates_compiled_enums() {
    assert_evaluates_to("var E=(e=>(e.Low=`low`,e))(E||{});const x=Object.values(E)", json!(["low"]));
    assert_evaluates_to("var x;(function(e){e[e.A=0]='A'})(x||(x={}))", json!({"0": "A", "A": 0}));
}

#[test]
fn evaluates_lazy_initializers() {
    assert_evaluates_to("import {o} from './rt.js';var x,a;o((()=>{a=1,x={a}}))()", json!({"a": 1}));
    assert_evaluates_to(
        "import {o} from './rt.js';var x;function i(){return(i=o((()=>{x=[f()]})))()}function f(){return 2}",
        json!([2]),
    );
}

#[test]
fn runs_compiler_helpers() {
    let extends = "function e(){return e=Object.assign?Object.assign.bind():function(){},e.apply(null,arguments)}";
    assert_evaluates_to(&format!("{extends};const x=e({{}},{{a:1}},{{b:2}})"), json!({"a": 1, "b": 2}));
    let spread = "var d=(o,k,v)=>k in o?Object.defineProperty(o,k,{value:v}):o[k]=v,\
        s=(a,b)=>{for(var k in b||(b={}))Object.prototype.hasOwnProperty.call(b,k)&&d(a,k,b[k]);return a}";
    assert_evaluates_to(&format!("{spread};const x=s({{a:1}},{{a:2,b:3}})"), json!({"a": 2, "b": 3}));
}

#[test]
fn runs_small_helpers() {
    assert_evaluates_to(
        "const x={};['a','b'].forEach((k,i)=>{x[k.toUpperCase()]=`n${i+1}`})",
        json!({"A": "n1", "B": "n2"}),
    );
    assert_evaluates_to("const f=({a,b=2,...r})=>[a,b,r],x=f({a:1,c:3})", json!([1, 2, {"c": 3}]));
    assert_evaluates_to("const x=Array.from({length:3},(_,i)=>i).filter(Boolean).join('-')", json!("1-2"));
}

#[test]
fn unknown_values_propagate() {
    let unknown = json!({"$": "unknown"});
    assert_evaluates_to("const x={a:1,...window.more,b:2}", json!({"a": unknown, "b": 2, "$": "unknown"}));
    assert_evaluates_to("const x={a:1,b:1};if(window.y)x.a=2", json!({"a": unknown, "b": 1}));
    assert_evaluates_to("const x=[1];window.list.forEach(i=>x.push(i))", unknown.clone());
    assert_evaluates_to("function f(){if(window.y)return 1;return 2}const x=f()", unknown.clone());
    assert_evaluates_to("const x=[Math.random(),Date.now()]", json!([unknown, unknown]));
}

#[test]
fn tracks_writes_through_helpers_and_aliases() {
    assert_evaluates_to("const x=['a'];function add(i){x.push(i)}add('b')", json!(["a", "b"]));
    assert_evaluates_to("const x={a:{v:1}},part=x.a;part.v=2", json!({"a": {"v": 2}}));
    assert_evaluates_to("const x=[];function a(){x.push(1)}function b(){a()}b()", json!([1]));
    assert_evaluates_to("let x=1;do{x++}while(x<5)", json!(5));
    assert_evaluates_to("const o={v:1},f=o=>o.v,x=f(o);o.v=2", json!(1));
    assert_evaluates_to("let n=0;const id=()=>++n,a=id(),b=id(),x={b,a}", json!({"b": 2, "a": 1}));
    assert_evaluates_to(
        "import {merge} from './gone.js';const o={v:1};merge(o,{v:2});const x=o.v",
        json!({"$": "unknown"}),
    );
    assert_evaluates_to(&format!("const a=[0],x={}0{}", "a[".repeat(60), "]++".repeat(60)), json!({"$": "unknown"}));
}

#[test]
fn non_terminating_evaluation_is_unknown() {
    let unknown = json!({"$": "unknown"});
    assert_evaluates_to("const f=()=>f(),x=f()", unknown.clone());
    assert_evaluates_to("const x=[];for(;;)x.push(1)", unknown.clone());
    assert_evaluates_to("const f=s=>{for(;;)s+=s},x=f('ab')", unknown);
    assert_evaluates_to("const x={};x.x=x", json!({"x": {"$": "deep"}}));
}

#[test]
fn evaluates_typescript_and_jsx() {
    let source =
        "enum Size { Small = 'sm' }\nexport const x = { size: Size.Small as const, icon: <b /> } satisfies object";
    let program = lower_source(&parse_module(source, Dialect::Tsx).unwrap());
    let value = evaluate_export_x(Arc::new(Module::from_program("main".into(), program)));
    assert_eq!(value, json!({"size": "sm", "icon": {"$": "element"}}));
}

#[test]
fn control_flow_and_collections_match_javascript_or_are_unknown() {
    let unknown = json!({"$": "unknown"});
    assert_evaluates_to("let x=1;try{x=2}finally{x=3}", json!(3));
    assert_evaluates_to("let x=1;try{x=2;throw 0}catch{x=3}", unknown.clone());
    assert_evaluates_to("const x=(()=>{try{return 1}finally{return 2}})()", json!(2));
    assert_evaluates_to("const f=[];for(let i=0;i<3;i++)f.push(()=>i);const x=f.map(g=>g())", json!([0, 1, 2]));
    assert_evaluates_to("const x={s:new Set([1]),a:[...new Set([1,1,2])]}", json!({"s": unknown, "a": [1, 2]}));
    assert_evaluates_to("const s=new Set([1,2]);s.delete(1);const x=[...s]", unknown.clone());
    assert_evaluates_to("const x=[Array(2).map(()=>1),Array(2).fill(0).map(()=>1)]", json!([unknown, [1, 1]]));
    assert_evaluates_to("const o={v:1,get a(){return this.v},set a(n){this.v=n*2}};o.a=2;const x=o.a", unknown.clone());
    assert_evaluates_to("const x={a:1};Reflect.set(x,'a',2)", json!({"a": unknown}));
    assert_evaluates_to("let n=0;function id(){return n+=1}const a={i:id()},x={i:id()}", json!({"i": 2}));
    assert_evaluates_to("const x=[{}];x.forEach(e=>{e.on=1})", json!([{"on": 1}]));
}

/// Each `|` starts a new segment. The second assertion reads enough names first to trigger the word index.
#[test]
fn segmented_chunk_evaluates_like_unsegmented_chunk() {
    let padding = |index: usize| format!("function unused{index}(){{return'{}'}}", "-".repeat(20_000));
    let declarations: String = (0..80).map(|index| format!("const n{index}={index};")).collect();
    let sum = (0..80).map(|index| format!("n{index}")).collect::<Vec<_>>().join("+");
    for (statements, expected) in [
        ("const x=['a'];|function add(i){x.push(i)}|add('b');", json!(["a", "b"])),
        ("const x=['a'];|const add=i=>x.push(i);|['b'].forEach(add);", json!(["a", "b"])),
        ("const x={a:{v:1}};|const part=x.a;|part.v=2;", json!({"a": {"v": 2}})),
        ("const x=[late()];|function late(){return 2}", json!([2])),
        ("import{sizes as s}from'./lib.js';|const{a:o}={a:s};|const x=Object.values(o);", json!(["sm", "md"])),
        ("function Number(){return 7}|const x=Number('1');", json!(7)),
        ("const \\u00e9=4;|const x=\\u00e9;", json!(4)),
        ("const é=['a'];|function add(i){\\u00e9.push(i)}|add('b');const x=é;", json!(["a", "b"])),
        ("import{sizes as s}from'./lib.js';|s[0]='xs';|const x=s[0];", json!("xs")),
        ("function\nNumber(){return 7}|const x=Number('1');", json!(7)),
        ("const x={a:1};|var q;|\u{a0}x.a=2;", json!({"a": 2})),
        ("const x=[];|function a(){x.push(1)}|function b(){a()}|b();", json!([1])),
        ("const x=[];|function a(n,l){l.push(n);return 1}|const r=a(1,x);", json!([1])),
        ("const x=['a'];function add(i){x.push(i)}|var q;|var =;add('b');", json!({"$": "unknown"})),
        ("const x={a:{v:1}},part=x.a;|var q;|var =;part.v=2;", json!({"$": "unknown"})),
        ("const x={a:1};|var =;x.a=2;", json!({"$": "unknown"})),
    ] {
        let script: String =
            statements.split('|').zip(0..).map(|(code, index)| format!("{code}{}", padding(index))).collect();
        assert_evaluates_to(&format!("{script};"), expected.clone());
        let indexed = format!("{declarations}{script}const sum={sum},y=[sum,x];export{{y as x}}");
        assert_eq!(evaluate_export_x(parse_bundle("main", &indexed)), json!([3160, expected]), "{statements}");
    }
}

#[test]
fn segmented_chunk_finds_export_with_any_whitespace() {
    for export in ["\n  export{x}", ";export\r\n{x}", ";export/*c*/{x}"] {
        let script = format!("function unused(){{return'{}'}}const x=7{export}", "-".repeat(40_000));
        assert_eq!(evaluate_export_x(parse_bundle("main", &script)), json!(7), "{export}");
    }
}

#[test]
fn library_mode_evaluates_classes_regular_expressions_and_number_formats() {
    let script = r#"
        class Hex { alpha = 1; constructor(text) { this.channels = text.match(/\w{2}/g).map((pair) => parseInt(pair, 16)); }
            clone() { return new this.constructor(this.channels.map((value) => value.toString(16).padStart(2, "0")).join("")); } }
        class Derived extends Hex {}
        const color = new Hex("0aff").clone();
        export const x = [color, color instanceof Hex, new Derived("00"), (2.5).toFixed(), (1.005).toFixed(2), parseFloat("1.5e1px"),
            "a(b)".replace(/^.*?\((.*)\)/, "$1"), "a , b".split(/\s*,\s*/), [3, 10, 1].sort((a, b) => a - b), Number.isNaN(Number("1px"))];"#;
    let module =
        Arc::new(Module::from_program("main".into(), lower_source(&parse_module(script, Dialect::Tsx).unwrap())));
    let mut interpreter = Interpreter::for_libraries(&LibraryLinker);
    let id = interpreter.instantiate(&module);
    let namespace = interpreter.get_namespace(id);
    let color = json!({ "alpha": 1, "channels": [10, 255] });
    let expected = json!([color, true, { "$": "unknown" }, "3", "1.00", 15, "b", ["a", "b"], [1, 3, 10], true]);
    assert_eq!(interpreter.to_json(&namespace, Certainty::Certain)["x"], expected);
}
