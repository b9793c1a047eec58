//! The glue of a stateful function, from its `impl` block.

use crate::block::Block;
use crate::function::{
    Glue, constants, declare_key, declare_rows, no_args, open_stream, piece_field, register, schema,
};
use crate::options::Export;
use crate::signature::{Form, Signature};
use crate::syntax::{Result, doc, error};
use crate::template::code;
use proc_macro::TokenStream;

const ROWS: &str = "fn rows(&mut self, ctx: &Context, key: K, rows: impl Iterator<Item = In>) -> Out";
const TIMER: &str = "fn timer(&mut self, ctx: &Context, key: K, at: Timestamp) -> Out";
const INITIAL: &str = "fn initial_state(&mut self, ctx: &Context, key: K, row: Init)";

pub fn export(options: &Export, block: &Block) -> Result<TokenStream> {
    let ty = &block.ty;
    let Some(rows) = method(block, "rows", Form::Iterator, ROWS)? else {
        let other = "a mergeable aggregate needs `add`, `merge` and `result`";
        return error(ty.span(), format!("a stateful function needs the method `{ROWS}`, and {other}"));
    };
    no_args(options)?;
    let timer = method(block, "timer", Form::Plain, TIMER)?;
    let initial = method(block, "initial_state", Form::Plain, INITIAL)?;
    let Some(giver) = [Some(&rows), timer.as_ref()].into_iter().flatten().find(|m| !m.returns.value.is_empty()) else {
        return error(
            rows.returns.at,
            "`rows` or `timer` must give rows, such as a Vec of a struct with #[derive(wasmudf::Row)]",
        );
    };
    let (piece, key) = (giver.returns.piece(), &rows.params[1]);
    let (mut declarations, constants) = constants(&rows.params[3..])?;
    declarations.extend([declare_key(key), declare_rows("input", &rows.params[2])]);
    declarations.extend(code!(".state::<$ty>()", ty = ty.stream()));
    declarations.extend(schema(options, &piece, giver.returns.at, 1, &rows.params[3..])?);

    // Every method is passed the key and the constants of `rows`, so the compiler checks that they agree.
    let put = |method: &Signature, input: &str| {
        let constants = if method.params.len() > 3 { constants.clone() } else { code!("") };
        let call = "__state.$name(&__context, __key.get::<$key>(), $input, $constants)";
        let call = code!(call, name = method.name, key = key.ty.elided(), input = code!(input), constants);
        method.returns.put_rows(call, &piece)
    };
    let each_key = |stream: usize, item: TokenStream, body: TokenStream| {
        let template = "{
            let mut __input = $stream;
            while __input.next_group() {
                let __key = __input.key();
                $body
                $sdk::State::end_key(&mut __state, __input.is_cut_short());
            }
        }";
        code!(template, stream = open_stream("Groups", &item, stream), body)
    };
    let mut task = code!("let __context = __call.context($timers);", timers = code!(timer.is_some().to_string()));
    if let Some(initial) = &initial {
        if !initial.returns.value.is_empty() {
            return error(initial.returns.at, "`initial_state` gives no rows: return nothing, or a Result<(), E>");
        }
        declarations.extend(declare_rows("initial", &initial.params[2]));
        let body = code!("for __row in __input.items() { $put }", put = put(initial, "__row"));
        task.extend(each_key(2, initial.params[2].ty.elided(), body));
    }
    task.extend(each_key(0, rows.params[2].ty.elided(), put(&rows, "__input.items()")));
    // A task must read every stream to its end, even that of timers, which is empty without any.
    let mut body = code!("");
    if let Some(timer) = &timer {
        declarations.extend(code!(r#".flag("timers")"#));
        let put = put(timer, "::wasmudf::Timestamp::from_millis(__millis)");
        body = code!("for (__millis,) in __input.items() { $put }", put);
    }
    task.extend(each_key(3, code!("(i64,)"), body));

    let eval_type = if initial.is_some() { "stateful_init" } else { "stateful" };
    let setup = code!("let mut __state = <$ty as $sdk::State>::hosted();", ty = ty.stream());
    let glue = Glue { eval_type, result: piece_field(&piece), declarations, setup, task };
    register(options, block.name(), doc(&block.attributes), glue)
}

/// Finds a method, whose third parameter must have the form `input`.
fn method(block: &Block, name: &str, input: Form, usage: &str) -> Result<Option<Signature>> {
    block.method(name, usage, |method| {
        matches!(&method.params[..], [context, key, third, ..]
            if context.ty.at("&") && key.form == Form::Plain && third.form == input)
    })
}
