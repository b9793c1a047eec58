//! The glue of a mergeable aggregate, from its `impl` block.

use crate::block::Block;
use crate::function::{
    Glue, constants, declare_columns, declare_values, no_schema, readers, register, takes_all, type_field,
};
use crate::options::Export;
use crate::signature::{Form, Receiver, Signature};
use crate::syntax::{Result, doc, error};
use crate::template::{code, each, placed};
use proc_macro::TokenStream;

pub const METHODS: [&str; 3] = ["add", "merge", "result"];

const ADD: &str = "fn add(&mut self, a: A, b: B)";
const MERGE: &str = "fn merge(&mut self, later: Self)";
const RESULT: &str = "fn result(&self) -> R";

pub fn export(options: &Export, block: &Block) -> Result<TokenStream> {
    no_schema(options)?;
    let add = method(block, "add", ADD, changes_self)?;
    let merge = method(block, "merge", MERGE, |merge| {
        changes_self(merge) && matches!(&merge.params[..], [later] if later.ty.path().0 == block.ty.path().0)
    })?;
    let result = method(block, "result", RESULT, |Signature { returns, .. }| {
        !returns.value.is_empty() && returns.item.is_none() && Form::of(&returns.value) == Form::Plain
    })?;
    if let Some(giver) = [&add, &merge].into_iter().find(|method| !method.returns.value.is_empty()) {
        return error(giver.returns.at, format!("`{}` gives no value: return nothing, or a Result<(), E>", giver.name));
    }
    if let Some(column) = result.params.iter().find(|param| param.form != Form::Plain) {
        return error(column.ty.span(), "`result` takes only constants: give the columns to `add`");
    }

    let (ty, at) = (block.ty.stream(), block.ty.span());
    let (mut declarations, constants) = constants(&result.params)?;
    declarations.extend(placed(code!(".partial::<$ty>()", ty), at));
    let (args, adders) = adders(options, &add)?;
    declarations.extend(args);
    let finish = result.returns.result(code!("__partial.$name($constants)", name = result.name, constants));
    let task = "
        __call.$mergeable(
            $adders
            |__partial, __later| $merge.map_err($sdk::message),
            |mut __partial| { __call.put_value::<$value, _>($finish); },
        );";
    let task = code!(
        task,
        mergeable = placed(code!("mergeable::<$ty, _>", ty), at),
        adders,
        merge = merge.returns.result(code!("__partial.$name(__later)", name = merge.name)),
        value = result.returns.value.elided(),
        finish,
    );
    let result = type_field(&result.returns.value);
    let glue = Glue { eval_type: "mergeable_agg", result, declarations, setup: code!(""), task };
    let mut code = register(options, block.name(), doc(&block.attributes), glue)?;
    let advice = "a mergeable aggregate keeps its partial result in the struct's fields: add one";
    let check = code!("::core::assert!(::core::mem::size_of::<$ty>() > 0, $advice)", ty, advice);
    code.extend(code!("const _: () = $check;", check = placed(check, at)));
    Ok(code)
}

fn method(block: &Block, name: &str, usage: &str, fits: impl Fn(&Signature) -> bool) -> Result<Signature> {
    let missing = || error(block.ty.span(), format!("a mergeable aggregate needs the method `{usage}`"));
    block.method(name, usage, fits)?.map_or_else(missing, Ok)
}

fn changes_self(method: &Signature) -> bool {
    method.receiver == Some(Receiver::Mutable)
}

/// The declaration of the columns, and the closures that add rows to one group and to numbered groups.
fn adders(options: &Export, add: &Signature) -> Result<(TokenStream, TokenStream)> {
    let Signature { name, params, returns, .. } = add;
    let by_column = params.first().is_some_and(|param| param.form == Form::Column);
    if let Some(odd) = params.iter().find(|param| param.form != if by_column { Form::Column } else { Form::Plain }) {
        return error(odd.ty.span(), "`add` takes only plain values, or only Columns; give constants to `result`");
    }
    let call = |args| returns.result_with_text(code!("__partial.$name($args)", name, args));
    if by_column {
        let columns =
            each(params, |i, param| code!("<$ty>::from_slice(__batch.child($i)),", ty = param.ty.elided(), i));
        let adders = r#"|__partial, __batch| $add, |_, _| ::core::unreachable!("whole groups have no numbers"),"#;
        let args = code!(r#"$args.flag("whole_groups")"#, args = declare_columns(options, params)?);
        return Ok((args, code!(adders, add = call(columns))));
    }
    let adder = "
        |__to, __batch| {
            let __readers = $readers;
            if $takes_all {
                $sdk::$each($to, move |__partial, __row| $unchecked)
            } else {
                $sdk::$each($to, move |__partial, __row| {
                    if true $present { $unchecked } else { ::core::result::Result::Ok(()) }
                })
            }
        },";
    let adders = each([("add_to_one", "__to, __batch"), ("add_to_each", "__to")], |_, (function, to)| {
        code!(
            adder,
            each = code!(function),
            to = code!(to),
            readers = readers(params),
            takes_all = takes_all(params),
            present = each(params, |i, _| code!("&& __readers.$i.takes(__row)", i)),
            unchecked = call(each(params, |i, _| code!("__readers.$i.get(__row),", i))),
        )
    });
    Ok((declare_values(options, params)?, adders))
}
