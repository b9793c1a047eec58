//! The glue of a function that keeps no state, and the parts that `impl` blocks share with it.

use crate::options::Export;
use crate::signature::{Form, Param, Signature, tuple};
use crate::syntax::{Result, Tokens, doc, error, plain_name};
use crate::template::{code, each, placed};
use proc_macro::{Ident, Span, TokenStream};

/// What a shape of function adds to the code that all have.
pub struct Glue {
    pub eval_type: &'static str,
    /// An expression for the result's field.
    pub result: TokenStream,
    /// Calls of `Function`'s methods.
    pub declarations: TokenStream,
    /// Statements that run once for each binding.
    pub setup: TokenStream,
    /// Statements that do one task, over the streams of `__call`.
    pub task: TokenStream,
}

pub fn export(options: &Export, function: &Signature) -> Result<TokenStream> {
    let Signature { name, params, returns, .. } = function;
    if function.receiver.is_some() {
        return error(
            name.span(),
            "for a stateful function or a mergeable aggregate, move #[wasmudf::export] to the impl block",
        );
    }
    if returns.value.is_empty() {
        return error(returns.at, "an exported function must give a value, as in `fn f(a: i64) -> i64`");
    }
    let forms: Vec<_> = params.iter().map(|param| param.form).collect();
    let glue = match forms[..] {
        _ if forms.iter().all(|form| *form == Form::Plain) => by_row(options, function)?,
        [Form::Column, ..] => by_columns(options, function)?,
        [Form::Iterator, ..] => by_iterator(options, function)?,
        [Form::Plain, Form::Rows | Form::Iterator, ..] => by_key(options, function)?,
        [Form::Rows, ..] => {
            return error(params[0].ty.span(), "put the group's key before its rows; for no key, take `_: ()` there");
        }
        _ => {
            let misplaced = params.iter().find(|param| param.form != Form::Plain).expect("not all are plain");
            let advice = "put columns first and constants last; for several key columns, take one struct with #[derive(wasmudf::Row)]";
            return error(misplaced.ty.span(), advice);
        }
    };
    register(options, (plain_name(name), name.span()), doc(&function.attributes), glue)
}

/// The code that adds the function to the module.
pub fn register(options: &Export, name: (String, Span), doc: TokenStream, glue: Glue) -> Result<TokenStream> {
    let (name, at) = options.name.clone().unwrap_or(name);
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_word || !name.starts_with(|c: char| !c.is_ascii_digit()) {
        return error(
            at,
            r#"a name has ASCII letters, digits and _, and starts with no digit: set one with name = "...""#,
        );
    }
    // Exported macros share one namespace, so the compiler finds a name that any module repeats.
    let unique = Ident::new(&format!("{name}__is_exported_twice__rename_one_or_set_its_name_option"), at);
    let unique = placed(code!("macro_rules! $unique { () => {} }", unique), at);
    let Glue { eval_type, result, mut declarations, setup, task } = glue;
    if let Some(volatile) = options.volatile {
        declarations.extend(code!(".volatile($volatile)", volatile = code!(volatile.to_string())));
    }
    let task = if setup.is_empty() {
        // The host follows the calls from this export, to see whether the function is volatile.
        let template = r#"{
            #[cfg_attr(target_arch = "wasm32", unsafe(export_name = $export))]
            #[inline(never)]
            fn __task(__call: &$sdk::Call) { unsafe { $task } }
            __task
        }"#;
        code!(template, export = format!("wasmudf_code_{name}"), task)
    } else {
        code!("move |__call: &$sdk::Call| unsafe { $task }", task)
    };
    let template = r#"
        #[doc(hidden)] #[macro_export] #[allow(non_local_definitions)] $unique
        const _: fn() -> $sdk::Function = {
            #[allow(clippy::all, clippy::undocumented_unsafe_blocks)]
            fn __declare() -> $sdk::Function {
                $setup
                $sdk::Function::new($name, $eval_type, $doc, $result, $task) $declarations
            }
            #[cfg(target_arch = "wasm32")]
            #[used]
            #[unsafe(link_section = ".init_array")]
            static __REGISTER: extern "C" fn() = {
                extern "C" fn __register() { $sdk::register(__declare) }
                __register
            };
            __declare
        };"#;
    Ok(code!(template, unique, setup, name, eval_type, doc, result, task, declarations))
}

/// A scalar or table function, whose parameters are one row's values.
fn by_row(options: &Export, function: &Signature) -> Result<Glue> {
    let Signature { name, params, returns, .. } = function;
    if Form::of(&returns.value) != Form::Plain || returns.piece().path().0 == "Batch" {
        return error(returns.at, "a function of plain values gives one value, or an `impl Iterator` of rows");
    }
    no_schema(options)?;
    let declarations = declare_values(options, params)?;
    let call = |args| code!("$name($args)", name, args);
    let checked = call(each(params, |i, _| code!("__readers.$i.argument(__row)?,", i)));
    let (eval_type, result, body) = if returns.item.is_some() {
        let put = returns.put_rows(checked, &returns.piece());
        let body = "__call.table(__first, __len, |__row| _ = (|| { $put ::core::option::Option::Some(()) })());";
        ("table", piece_field(&returns.piece()), code!(body, put))
    } else {
        let body = "
            if $takes_all {
                __call.scalar::<$ty, _>(__first, __len, move |__row| ::core::option::Option::Some($unchecked));
            } else {
                __call.scalar::<$ty, _>(__first, __len, move |__row| ::core::option::Option::Some($checked));
            }";
        let body = code!(
            body,
            ty = returns.value.elided(),
            takes_all = takes_all(params),
            unchecked = returns.result(call(each(params, |i, _| code!("__readers.$i.get(__row),", i)))),
            checked = returns.result(checked),
        );
        ("scalar", type_field(&returns.value), body)
    };
    // The task has one batch, so asking for another would only cost a call of the host.
    let task = "
        if let ::core::option::Option::Some((__batch, __first)) = __call.next_batch() {
            let (__readers, __len) = ($readers, __batch.rows().len());
            $body
        }";
    Ok(Glue { eval_type, result, declarations, setup: code!(""), task: code!(task, readers = readers(params), body) })
}

/// A tuple with a reader of `__batch` for each parameter.
pub fn readers(params: &[Param]) -> TokenStream {
    let readers = each(params, |i, param| code!("__batch.reader::<$ty>($i),", ty = param.ty.elided(), i));
    code!("($readers)", readers)
}

/// A condition: that `__readers` have no null to skip.
pub fn takes_all(params: &[Param]) -> TokenStream {
    code!("true $rest", rest = each(params, |i, _| code!("&& __readers.$i.takes_all()", i)))
}

/// A scalar by batch, or an aggregate of whole groups.
fn by_columns(options: &Export, function: &Signature) -> Result<Glue> {
    let Signature { name, params, returns, .. } = function;
    let (columns, rest) = params.split_at(params.iter().take_while(|param| param.form == Form::Column).count());
    if returns.item.is_some() || Form::of(&returns.value) == Form::Rows {
        return error(returns.at, "a function of columns gives a Column, or one value for the group");
    }
    no_schema(options)?;
    let (declared, constants) = constants(rest)?;
    let item = tuple_of(columns);
    let args = declare_columns(options, columns)?;
    let call = code!("$name($args $constants)", name, args = each(columns, |i, _| code!("__args.$i,", i)), constants);
    let (eval_type, result, task) = if Form::of(&returns.value) == Form::Column {
        let task = "for __args in $stream.items() { $put }";
        (
            "scalar",
            piece_field(&returns.value),
            code!(task, stream = open_stream("Ungrouped", &item, 0), put = returns.put_rows(call, &returns.value)),
        )
    } else {
        (
            "grouped_agg",
            type_field(&returns.value),
            aggregate(function, &item, code!("let __args = __input.whole();"), call),
        )
    };
    Ok(Glue { eval_type, result, declarations: code!("$args $declared", args, declared), setup: code!(""), task })
}

/// A function whose one input is an iterator.
fn by_iterator(options: &Export, function: &Signature) -> Result<Glue> {
    let Signature { name, params, returns, .. } = function;
    let (input, (declared, constants)) = (&params[0], constants(&params[1..])?);
    let parts = tuple(&input.ty).filter(|parts| !parts.is_empty());
    let of_columns = Form::of(parts.as_ref().map_or(&input.ty, |parts| &parts[0])) == Form::Column;
    let gives_rows = returns.item.is_some();
    if gives_rows && of_columns != (Form::of(&returns.piece()) == Form::Column)
        || Form::of(&returns.value) != Form::Plain
    {
        return error(
            returns.at,
            "give one value to aggregate, an iterator of Column for one of Column, or an iterator of rows for one of rows",
        );
    }
    let (item, items, inputs) = if gives_rows && !of_columns {
        no_args(options)?;
        let schema = schema(options, &returns.piece(), returns.at, 1, &params[1..])?;
        (
            input.ty.elided(),
            code!("__input.items()"),
            code!("$rows $schema", rows = declare_rows("input", input), schema),
        )
    } else {
        no_schema(options)?;
        if Form::of(&input.ty) == Form::Rows {
            return error(
                input.ty.span(),
                "an aggregate takes an iterator of values or of Column, or of a tuple of them",
            );
        }
        let (item, items, names) = match parts {
            Some(parts) => (input.ty.elided(), "", (1..=parts.len()).map(|i| format!("{}{i}", input.name)).collect()),
            None => (tuple_of(&params[..1]), ".map(|__args| __args.0)", vec![input.name.clone()]),
        };
        let args = declare_args(options, &item, names)?;
        (item, code!("__input.items() $map", map = code!(items)), args)
    };
    let call = code!("$name($items, $constants)", name, items, constants);
    let (eval_type, result, task) = if gives_rows {
        let put = returns.put_rows(call, &returns.piece());
        let task = code!("let mut __input = $stream; $put", stream = open_stream("Ungrouped", &item, 0), put);
        (if of_columns { "scalar_iter" } else { "map_iter" }, piece_field(&returns.piece()), task)
    } else {
        ("grouped_agg_iter", type_field(&returns.value), aggregate(function, &item, code!(""), call))
    };
    Ok(Glue { eval_type, result, declarations: code!("$inputs $declared", inputs, declared), setup: code!(""), task })
}

fn aggregate(function: &Signature, item: &TokenStream, prepare: TokenStream, call: TokenStream) -> TokenStream {
    let task = "
        let mut __input = $stream;
        while __input.next_group() {
            $prepare
            __call.put_value::<$ty, _>($result);
        }";
    code!(
        task,
        stream = open_stream("Groups", item, 0),
        prepare,
        ty = function.returns.value.elided(),
        result = function.returns.result(call)
    )
}

/// A grouped or cogrouped map.
fn by_key(options: &Export, function: &Signature) -> Result<Glue> {
    let Signature { name, params, returns, .. } = function;
    no_args(options)?;
    let (key, left, right) = (&params[0], &params[1], params.get(2).filter(|param| param.holds_rows()));
    let rest = &params[2 + usize::from(right.is_some())..];
    let (mut declarations, constants) = constants(rest)?;
    let piece = returns.piece();
    declarations.extend([declare_key(key), declare_rows("input", left)]);
    declarations.extend(schema(options, &piece, returns.at, 1 + usize::from(right.is_some()), rest)?);
    let pass = |param: &Param, stream: &str| {
        code!(if param.form == Form::Rows { "$stream.whole()," } else { "$stream.items()," }, stream = code!(stream))
    };
    let mut eval_type = if left.form == Form::Rows { "grouped_map" } else { "grouped_map_iter" };
    let (mut open, mut follow, mut sides) = (code!(""), code!(""), pass(left, "__input"));
    if let Some(right) = right {
        eval_type = "cogrouped_map";
        declarations.extend(declare_rows("right", right));
        if left.form == Form::Rows || right.form == Form::Rows {
            declarations.extend(code!(r#".flag("whole_groups")"#));
        }
        open = code!("let mut __right = $stream;", stream = open_stream("Groups", &right.ty.elided(), 1));
        follow = code!("&& __right.follow(&__input)");
        sides.extend(pass(right, "__right"));
    }
    let call = code!("$name(__key.get::<$key>(), $sides $constants)", name, key = key.ty.elided(), sides, constants);
    let task = "
        let mut __input = $stream;
        $open
        while __input.next_group() $follow {
            let __key = __input.key();
            $put
        }";
    let task = code!(
        task,
        stream = open_stream("Groups", &left.ty.elided(), 0),
        open,
        follow,
        put = returns.put_rows(call, &piece)
    );
    Ok(Glue { eval_type, result: piece_field(&piece), declarations, setup: code!(""), task })
}

/// The tuple of the parameters' types, which errors place at the first.
fn tuple_of(params: &[Param]) -> TokenStream {
    let parts = each(params, |_, param| code!("$ty,", ty = param.ty.elided()));
    placed(code!("($parts)", parts), params[0].ty.span())
}

/// An expression for a cursor over a stream, whose errors are placed at the item's type.
pub fn open_stream(kind: &str, item: &TokenStream, number: usize) -> TokenStream {
    let open = code!("$sdk::$kind::<$item>::open(__call, $number)", kind = code!(kind), item, number);
    placed(open, Tokens::new(item.clone()).span())
}

fn value_field(param: &Param, name: &str) -> TokenStream {
    code!("$sdk::Function::value::<$ty>($name),", ty = param.ty.elided(), name)
}

pub fn type_field(ty: &Tokens) -> TokenStream {
    code!(r#"::wasmudf::Field::of::<$ty>("")"#, ty = ty.elided())
}

pub fn piece_field(ty: &Tokens) -> TokenStream {
    code!("<$ty as $sdk::Piece>::field()", ty = ty.elided())
}

pub fn declare_key(key: &Param) -> TokenStream {
    code!(".key::<$ty>($name)", ty = key.ty.elided(), name = key.name)
}

pub fn declare_rows(stream: &str, rows: &Param) -> TokenStream {
    code!(".rows::<$ty>($stream)", ty = rows.ty.elided(), stream)
}

/// Declares parameters that are one row's values.
pub fn declare_values(options: &Export, params: &[Param]) -> Result<TokenStream> {
    let names = arg_names(options, own_names(params))?;
    let fields = each(params.iter().zip(names), |_, (param, name)| value_field(param, &name));
    Ok(code!(r#".fields("args", &[$fields])"#, fields))
}

/// Declares parameters that are each a `Column`.
pub fn declare_columns(options: &Export, columns: &[Param]) -> Result<TokenStream> {
    declare_args(options, &tuple_of(columns), own_names(columns))
}

fn own_names(params: &[Param]) -> Vec<String> {
    params.iter().map(|param| param.name.clone()).collect()
}

fn declare_args(options: &Export, item: &TokenStream, names: Vec<String>) -> Result<TokenStream> {
    let names = each(arg_names(options, names)?, |_, name| code!("$name,", name));
    Ok(code!(".args::<$item>(&[$names])", item, names))
}

fn arg_names(options: &Export, own: Vec<String>) -> Result<Vec<String>> {
    let Some((given, at)) = &options.args else { return Ok(own) };
    let names: Vec<String> = given.split(',').map(|name| name.trim().into()).collect();
    if names.len() != own.len() {
        return error(*at, format!("the function takes {} columns: give `args` a name for each", own.len()));
    }
    Ok(names)
}

/// The declaration of the last parameters as constants, and the arguments that pass them.
pub fn constants(params: &[Param]) -> Result<(TokenStream, TokenStream)> {
    if let Some(param) = params.iter().find(|param| param.form != Form::Plain) {
        let advice = "only constants may come here: put columns first, and for several columns in pieces take one iterator of tuples";
        return error(param.ty.span(), advice);
    }
    let fields = each(params, |_, param| value_field(param, &param.name));
    let values = each(params, |i, param| code!("__call.request.constant::<$ty>($i),", ty = param.ty.elided(), i));
    Ok((code!(r#".fields("constants", &[$fields])"#, fields), values))
}

/// Declares the schema function, which a function has exactly if it gives batches.
pub fn schema(options: &Export, piece: &Tokens, at: Span, inputs: usize, constants: &[Param]) -> Result<TokenStream> {
    if Form::of(piece) == Form::Column {
        return error(
            at,
            "a function with a key gives rows: use a struct with #[derive(wasmudf::Row)], a Rows or a Batch",
        );
    }
    if piece.path().0 != "Batch" {
        return no_schema(options).map(|()| code!(""));
    }
    let Some(function) = &options.schema else {
        return error(
            at,
            "a Batch has no fixed columns: name a `fn(&[Field]) -> Vec<Field>` with #[wasmudf::export(schema = NAME)]",
        );
    };
    let inputs = each(0..inputs, |i, _| code!("__request.schema($i),", i));
    let constants =
        each(constants, |i, param| code!("unsafe { __request.constant::<$ty>($i) },", ty = param.ty.elided(), i));
    let template = ".schema(|__request| $sdk::IntoSchema::into_schema($function($inputs $constants)))";
    Ok(code!(template, function = function.stream(), inputs, constants))
}

pub fn no_schema(options: &Export) -> Result<()> {
    let advice = "remove `schema`: it is for functions that give a Batch";
    options.schema.as_ref().map_or(Ok(()), |schema| error(schema.span(), advice))
}

pub fn no_args(options: &Export) -> Result<()> {
    let advice = "remove `args`: the fields of a row name its columns";
    options.args.as_ref().map_or(Ok(()), |(_, at)| error(*at, advice))
}
