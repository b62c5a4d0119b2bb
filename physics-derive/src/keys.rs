//! The derive for the tables of a scene file.
//!
//! serde's own derives cannot refuse an unknown key beside flattened fields, lose a mistake's place inside a tagged
//! enum, and compile a visitor for each type and format. This one emits a call for each key.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Data, DeriveInput, Error, Expr, Fields, GenericArgument, Ident, LitStr, Member, Type};

#[derive(Default)]
struct Options {
    name: Option<String>,
    default: Option<TokenStream>,
    each: bool,
    flatten: bool,
    tag: Option<String>,
    when: Vec<String>,
    untagged: bool,
}

struct Field<'a> {
    syntax: &'a syn::Field,
    member: Member,
    binding: Ident,
    key: String,
    options: Options,
}

pub fn derive(input: DeriveInput) -> syn::Result<TokenStream> {
    let ident = &input.ident;
    let (read, write, builder) = match &input.data {
        Data::Struct(data) => {
            let fields = fields(&data.fields)?;
            let [pattern, write, read] = record(quote!(Self), &fields);
            (read, quote!(#pattern => { #write }), builder(ident, &fields))
        }
        Data::Enum(data) => {
            let tag = options(&input.attrs)?.tag.unwrap_or_default();
            let (mut variants, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::new());
            for (place, variant) in data.variants.iter().enumerate() {
                let (name, Options { when, untagged, .. }) = (&variant.ident, options(&variant.attrs)?);
                let word = if untagged || tag.is_empty() { String::new() } else { snake_case(name) };
                let [pattern, write, read] = record(quote!(Self::#name), &fields(&variant.fields)?);
                let write_tag = (!word.is_empty()).then(|| quote!(entries.word(#tag, #word);));
                variants.push(quote!((#word, &[#(#when),*])));
                reads.push(quote!(#place => #read,));
                writes.push(quote!(#pattern => { #write_tag #write }));
            }
            let read = quote!(match table.variant(#tag, &[#(#variants),*])? { #(#reads)* _ => unreachable!() });
            (read, quote!(#(#writes)*), quote!())
        }
        Data::Union(_) => return Err(Error::new_spanned(ident, "a union cannot be a table")),
    };
    Ok(quote! {
        #[automatically_derived]
        impl crate::keys::Keys for #ident {
            fn read(table: &crate::keys::Table<'_>) -> crate::error::Result<Self> {
                Ok(#read)
            }

            fn write(&self, entries: &mut crate::keys::Entries) {
                match self { #write }
            }
        }

        crate::keys::as_table!(#ident);
        #builder
    })
}

/// A pattern that binds the fields, the code that writes them, and the code that reads the whole.
fn record(path: TokenStream, fields: &[Field]) -> [TokenStream; 3] {
    let (mut bound, mut writes, mut reads) = (Vec::new(), Vec::new(), Vec::new());
    for Field { syntax, member, binding, key, options } in fields {
        let (write, read) = if options.flatten {
            (quote!(crate::keys::Keys::write(#binding, entries)), quote!(crate::keys::Keys::read(table)?))
        } else if let Some(default) = &options.default {
            (quote!(entries.unless(#key, #binding, &#default)), quote!(table.get_or(#key, #default)?))
        } else if inside(&syntax.ty, "Option").is_some() {
            (quote!(entries.maybe(#key, #binding)), quote!(table.get(#key)?))
        } else {
            (quote!(entries.put(#key, #binding)), quote!(table.need(#key)?))
        };
        bound.push(quote!(#member: #binding));
        writes.push(write);
        reads.push(quote!(#member: #read));
    }
    [quote!(#path { #(#bound),* }), quote!(#(#writes;)*), quote!(#path { #(#reads),* })]
}

/// `new`, which takes the required fields, and a method for each of the others.
fn builder(ident: &Ident, fields: &[Field]) -> TokenStream {
    let (mut parameters, mut starts, mut methods) = (Vec::new(), Vec::new(), Vec::new());
    for Field { syntax, member, key, options, .. } in fields {
        let none = inside(&syntax.ty, "Option").map(|_| quote!(None));
        let Some(start) = options.default.clone().or(none) else {
            let (kind, value) = argument(&syntax.ty, quote!(#member));
            parameters.push(quote!(#member: #kind));
            starts.push(quote!(#member: #value));
            continue;
        };
        starts.push(quote!(#member: #start));
        let (docs, visibility) =
            (syntax.attrs.iter().filter(|attribute| attribute.path().is_ident("doc")), &syntax.vis);
        if let Some(item) = inside(&syntax.ty, "Vec").filter(|_| options.each) {
            let (method, summary) =
                (format_ident!("{key}"), format!("Adds to [`{}`](field@Self::{0}).", quote!(#member)));
            methods.push(quote! {
                #[doc = #summary]
                #[must_use]
                #visibility fn #method(mut self, #method: impl Into<#item>) -> Self {
                    self.#member.push(#method.into());
                    self
                }
            });
        } else if matches!(visibility, syn::Visibility::Public(_)) {
            let (kind, value) = argument(&syntax.ty, quote!(#member));
            methods.push(quote! {
                #(#docs)*
                #[must_use]
                pub fn #member(mut self, #member: #kind) -> Self {
                    self.#member = #value;
                    self
                }
            });
        }
    }
    let default = quote!(impl Default for #ident { fn default() -> Self { Self::new() } });
    let default = parameters.is_empty().then_some(default);
    quote! {
        impl #ident {
            /// Starts with every optional key left out.
            #[must_use]
            pub fn new(#(#parameters),*) -> Self {
                Self { #(#starts),* }
            }

            #(#methods)*
        }

        #default
    }
}

/// The type of the argument that stands for a `kind`, and the code that converts `value` from it.
fn argument(kind: &Type, value: TokenStream) -> (TokenStream, TokenStream) {
    const PLAIN: [&str; 8] = ["bool", "u16", "u32", "u64", "f32", "f64", "Softness", "Combine"];
    let is_plain = |kind: &Type| matches!(kind, Type::Array(_)) || PLAIN.contains(&&*quote!(#kind).to_string());
    if let Some(inner) = inside(kind, "Option") {
        if is_plain(inner) {
            return (quote!(impl Into<#kind>), quote!(#value.into()));
        }
        let (kind, value) = argument(inner, value);
        return (kind, quote!(Some(#value)));
    } else if let Some(item) = inside(kind, "Vec") {
        let (kind, item) = argument(item, quote!(item));
        return (quote!(impl IntoIterator<Item = #kind>), quote!(#value.into_iter().map(|item| #item).collect()));
    }
    match &*quote!(#kind).to_string() {
        "Vector" => (quote!(impl physics_core::IntoVector), quote!(#value.into_vector())),
        "Point" => (quote!(impl physics_core::IntoPoint), quote!(#value.into_point())),
        "Rotation" => (quote!(impl physics_core::IntoRotation), quote!(#value.into_rotation())),
        _ if is_plain(kind) => (quote!(#kind), value),
        _ => (quote!(impl Into<#kind>), quote!(#value.into())),
    }
}

/// The `T` of `Wrapper<T>`.
fn inside<'a>(kind: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let Type::Path(path) = kind else { return None };
    match &path.path.segments.last().filter(|last| last.ident == wrapper)?.arguments {
        syn::PathArguments::AngleBracketed(list) => match list.args.first()? {
            GenericArgument::Type(inner) => Some(inner),
            _ => None,
        },
        _ => None,
    }
}

fn fields(fields: &Fields) -> syn::Result<Vec<Field<'_>>> {
    let described = fields.iter().zip(fields.members()).map(|(syntax, member)| {
        let mut options = options(&syntax.attrs)?;
        options.flatten |= syntax.ident.is_none();
        let key = options.name.clone().unwrap_or_else(|| quote!(#member).to_string());
        Ok(Field { syntax, binding: format_ident!("field_{}", member), member, key, options })
    });
    described.collect()
}

fn options(attributes: &[Attribute]) -> syn::Result<Options> {
    let mut options = Options::default();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("key")) {
        attribute.parse_nested_meta(|meta| {
            let word = || Ok::<_, Error>(meta.value()?.parse::<LitStr>()?.value());
            match &*meta.path.require_ident()?.to_string() {
                "name" => options.name = Some(word()?),
                "default" if meta.input.peek(syn::Token![=]) => {
                    let expression: Expr = meta.value()?.parse()?;
                    options.default = Some(quote!(#expression));
                }
                "default" => options.default = Some(quote!(Default::default())),
                "each" => {
                    (options.name, options.default, options.each) = (Some(word()?), Some(quote!(Vec::new())), true)
                }
                "flatten" => options.flatten = true,
                "tag" => options.tag = Some(word()?),
                "when" => options.when.push(word()?),
                "untagged" => options.untagged = true,
                _ => return Err(meta.error("unknown option")),
            }
            Ok(())
        })?;
    }
    Ok(options)
}

fn snake_case(name: &Ident) -> String {
    let mut word = String::new();
    for letter in name.to_string().chars() {
        word.extend((letter.is_uppercase() && !word.is_empty()).then_some('_'));
        word.push(letter.to_ascii_lowercase());
    }
    word
}
