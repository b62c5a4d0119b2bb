//! The engine's own derives, for snapshots and for scene files. They may change in any release.
//!
//! A field's `#[keep(…)]` attribute says what kind of state it is:
//!
//! | Attribute | Cloned | In files and hashes |
//! |---|---|---|
//! | none | yes | as lasting state, under its name, which every later release must read |
//! | `default` | yes | the same, and a file from before the field existed gives its default |
//! | `name = "old"` | yes | the same, under the name that it had when it was first released |
//! | `flatten` | yes | its own fields, as if they were this struct's |
//! | `cache` | yes | among the caches, and it is its default if those are dropped |
//! | `derived`, `derived = expression` | yes | no: it starts as its default or the expression, and is rebuilt |
//! | `scratch` | no | no |
//!
//! `via = Type` stores a value as another type, to and from which it converts.

mod keys;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Data, DeriveInput, Error, Expr, Fields, Ident, LitStr, Member, Type, parse_quote};

#[derive(Default)]
enum Kind {
    #[default]
    Lasting,
    Defaulted,
    Flat,
    Cache,
    Derived(Option<Box<Expr>>),
    Scratch,
}

#[derive(Default)]
struct Options {
    kind: Kind,
    name: Option<String>,
    via: Option<Type>,
}

struct Field {
    member: Member,
    binding: Ident,
    name: String,
    kind: Kind,
    via: Option<Type>,
}

/// Implements `Keep`, which writes a value to snapshot files and hashes, and reads it back.
#[proc_macro_derive(Keep, attributes(keep))]
pub fn keep(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    syn::parse(input).and_then(derive_keep).unwrap_or_else(Error::into_compile_error).into()
}

/// Implements `Clone` for a struct, with a `clone_from` that reuses the buffers of every field.
#[proc_macro_derive(CloneInPlace, attributes(keep))]
pub fn clone_in_place(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    syn::parse(input).and_then(derive_clone).unwrap_or_else(Error::into_compile_error).into()
}

/// Makes a type of physics-scene a table of a scene file: it gets a reader, a writer, serde's two traits and, if it is
/// a struct, `new` and a builder method for each field that `new` does not take.
///
/// A field is a key of its own name, which is required unless its type is an `Option`. A variant is chosen by its name
/// in snake case, under the enum's `tag`. The one field of a tuple variant is flattened.
///
/// | `#[key(…)]` | On | Meaning |
/// |---|---|---|
/// | `name = "word"` | a field | the key's name |
/// | `default`, `default = expression` | a field | the key may be left out, and is not written at its default |
/// | `each = "word"` | a `Vec` | a list under that name, which may be left out; the method of that name adds one item |
/// | `flatten` | a field | its keys stand among those of this table |
/// | `tag = "word"` | an enum | the key that names the variant. With none, the first variant that fits is chosen |
/// | `when = "word"` | a variant | it fits only if the table has this key, or that of another `when` |
/// | `untagged` | a variant | it fits whatever the tag says |
#[proc_macro_derive(Keys, attributes(key))]
pub fn keys(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    syn::parse(input).and_then(keys::derive).unwrap_or_else(Error::into_compile_error).into()
}

fn derive_keep(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let keep = quote!(::physics_core::keep);
    let (mut writes, mut reads) = (Vec::new(), Vec::new());
    let read = match &input.data {
        Data::Struct(data) => {
            let [pattern, write, read] = record(quote!(Self), &data.fields)?;
            writes.push(quote!(#pattern => { #write }));
            read
        }
        Data::Enum(data) => {
            let mut names = Vec::new();
            for (place, variant) in data.variants.iter().enumerate() {
                let ident = &variant.ident;
                let name = options(&variant.attrs)?.name.unwrap_or_else(|| ident.to_string());
                let [pattern, write, read] = record(quote!(Self::#ident), &variant.fields)?;
                writes.push(quote!(#pattern => { writer.variant(#place, #name); #write }));
                reads.push(quote!(#place => { #read }));
                names.push(name);
            }
            quote!(match reader.variant(&[#(#names),*])? { #(#reads)* _ => Err(#keep::Fault) })
        }
        Data::Union(_) => return Err(Error::new_spanned(&input.ident, "a union cannot be kept")),
    };
    input.generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!(#keep::Keep)));
    let (ident, (parameters, arguments, clause)) = (&input.ident, input.generics.split_for_impl());
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #keep::Keep for #ident #arguments #clause {
            fn write(&self, writer: &mut #keep::Writer) {
                match self { #(#writes)* }
            }

            #[cold]
            fn read(reader: &mut #keep::Reader<'_>) -> ::core::result::Result<Self, #keep::Fault> {
                #read
            }
        }
    })
}

/// A pattern that binds the stored fields, the code that writes them, and the code that reads the whole.
fn record(path: TokenStream, fields: &Fields) -> syn::Result<[TokenStream; 3]> {
    let (mut bound, mut writes, mut reads) = (Vec::new(), Vec::new(), Vec::new());
    for Field { member, binding, name, kind, via } in describe(fields)? {
        let (write, read) = match kind {
            Kind::Lasting => (quote!(field), quote!(field)),
            Kind::Defaulted => (quote!(field), quote!(field_or_default)),
            Kind::Flat => {
                bound.push(quote!(#member: #binding));
                writes.push(quote!(writer.flatten(#binding);));
                reads.push(quote!(#member: reader.flatten(record)?));
                continue;
            }
            Kind::Cache => (quote!(cache), quote!(cache)),
            Kind::Derived(Some(start)) => {
                reads.push(quote!(#member: #start));
                continue;
            }
            Kind::Derived(None) | Kind::Scratch => {
                reads.push(quote!(#member: ::core::default::Default::default()));
                continue;
            }
        };
        bound.push(quote!(#member: #binding));
        if let Some(via) = via {
            writes.push(quote!(writer.#write(#name, &<#via>::from(*#binding));));
            reads.push(quote!(#member: reader.#read::<#via>(record, #name)?.into()));
        } else {
            writes.push(quote!(writer.#write(#name, #binding);));
            reads.push(quote!(#member: reader.#read(record, #name)?));
        }
    }
    Ok([
        quote!(#path { #(#bound,)* .. }),
        quote!(#(#writes)* writer.end_record();),
        quote!(let record = reader.record()?; Ok(#path { #(#reads),* })),
    ])
}

fn derive_clone(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(data) = &input.data else { return Err(Error::new_spanned(&input.ident, "expected a struct")) };
    let (scratch, kept): (Vec<_>, Vec<_>) =
        describe(&data.fields)?.into_iter().partition(|field| matches!(field.kind, Kind::Scratch));
    let [scratch, kept] = [scratch, kept].map(|fields| Vec::from_iter(fields.into_iter().map(|field| field.member)));
    input.generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!(::core::clone::Clone)));
    let (ident, (parameters, arguments, clause)) = (&input.ident, input.generics.split_for_impl());
    Ok(quote! {
        #[automatically_derived]
        impl #parameters ::core::clone::Clone for #ident #arguments #clause {
            #[inline]
            fn clone(&self) -> Self {
                Self {
                    #(#kept: ::core::clone::Clone::clone(&self.#kept),)*
                    #(#scratch: ::core::default::Default::default(),)*
                }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                #(::core::clone::Clone::clone_from(&mut self.#kept, &source.#kept);)*
            }
        }
    })
}

fn describe(fields: &Fields) -> syn::Result<Vec<Field>> {
    let one = |(place, field): (usize, &syn::Field)| {
        let Options { kind, name, via } = options(&field.attrs)?;
        let member = field.ident.clone().map_or_else(|| Member::from(place), Member::from);
        let name = name.or(field.ident.as_ref().map(Ident::to_string)).unwrap_or_else(|| place.to_string());
        Ok(Field { member, binding: format_ident!("field_{place}"), name, kind, via })
    };
    fields.iter().enumerate().map(one).collect()
}

fn options(attributes: &[Attribute]) -> syn::Result<Options> {
    let mut options = Options::default();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("keep")) {
        attribute.parse_nested_meta(|meta| {
            match meta.path.require_ident()?.to_string().as_str() {
                "default" => options.kind = Kind::Defaulted,
                "flatten" => options.kind = Kind::Flat,
                "cache" => options.kind = Kind::Cache,
                "scratch" => options.kind = Kind::Scratch,
                "derived" if meta.input.peek(syn::Token![=]) => {
                    options.kind = Kind::Derived(Some(meta.value()?.parse()?));
                }
                "derived" => options.kind = Kind::Derived(None),
                "name" => options.name = Some(meta.value()?.parse::<LitStr>()?.value()),
                "via" => options.via = Some(meta.value()?.parse()?),
                _ => return Err(meta.error("expected default, flatten, cache, scratch, derived, name or via")),
            }
            Ok(())
        })?;
    }
    Ok(options)
}
