//! Field types that accept any JSON value, and are empty when it is not of their kind.
//!
//! Hosts reuse a key for different things and change their formats often, and one odd field must not cost a record.
//! `#[serde(untagged)]` would do the same, but it copies the whole value first.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A type that overrides the methods for the kinds of value that it wants.
trait Loose<'de>: Default {
    fn text(_: Cow<'de, str>) -> Self {
        Self::default()
    }

    fn number(_: i64) -> Self {
        Self::default()
    }

    fn flag(_: bool) -> Self {
        Self::default()
    }

    fn list<A: SeqAccess<'de>>(items: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| Self::default())
    }

    fn object<A: MapAccess<'de>>(entries: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_map(entries).map(|_| Self::default())
    }
}

struct LooseVisitor<T>(PhantomData<T>);

impl<'de, T: Loose<'de>> Visitor<'de> for LooseVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<T, E> {
        Ok(T::text(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Result<T, E> {
        Ok(T::text(Cow::Owned(text.to_owned())))
    }

    fn visit_i64<E>(self, number: i64) -> Result<T, E> {
        Ok(T::number(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<T, E> {
        Ok(i64::try_from(number).map(T::number).unwrap_or_default())
    }

    fn visit_f64<E>(self, number: f64) -> Result<T, E> {
        Ok(number.to_string().parse().map(T::number).unwrap_or_default())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<T, E> {
        Ok(T::flag(flag))
    }

    fn visit_unit<E>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        T::list(items)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<T, A::Error> {
        T::object(entries)
    }
}

macro_rules! deserialize_loosely {
    ($name:ty $(, $($generics:tt)+)?) => {
        impl<'de $(: $($generics)+)?> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(LooseVisitor(PhantomData))
            }
        }
    };
}

deserialize_loosely!(Number);
deserialize_loosely!(Flag);
deserialize_loosely!(Text<'a>, 'a, 'a);
deserialize_loosely!(Fields<'a>, 'a, 'a);
deserialize_loosely!(List<T>, , T: Deserialize<'de>);
deserialize_loosely!(Object<T>, , T: Deserialize<'de>);
deserialize_loosely!(Parts<'a, T>, 'a, 'a, T: Deserialize<'de>);

/// A string.
#[derive(Debug, Default)]
pub(crate) struct Text<'a>(pub Option<Cow<'a, str>>);

impl Text<'_> {
    pub fn get(&self) -> Option<&str> {
        self.0.as_deref()
    }

    /// The string, or the empty one.
    pub fn as_str(&self) -> &str {
        self.get().unwrap_or_default()
    }

    pub fn owned(self) -> Option<String> {
        self.0.map(Cow::into_owned)
    }
}

impl<'de: 'a, 'a> Loose<'de> for Text<'a> {
    fn text(text: Cow<'de, str>) -> Self {
        Self(Some(text))
    }
}

/// A whole number. Models sometimes quote one, and hosts accept that.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Number(Option<i64>);

impl Number {
    pub fn get<T: TryFrom<i64>>(self) -> Option<T> {
        self.0?.try_into().ok()
    }
}

impl Loose<'_> for Number {
    fn text(text: Cow<str>) -> Self {
        Self(text.parse().ok())
    }

    fn number(number: i64) -> Self {
        Self(Some(number))
    }
}

/// A boolean, quoted or not.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flag(pub Option<bool>);

impl Flag {
    pub fn is_set(self) -> bool {
        self.0 == Some(true)
    }
}

impl Loose<'_> for Flag {
    fn text(text: Cow<str>) -> Self {
        Self(text.parse().ok())
    }

    fn flag(flag: bool) -> Self {
        Self(Some(flag))
    }
}

/// An object.
#[derive(Debug)]
pub(crate) struct Object<T>(pub Option<T>);

impl<T> Default for Object<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<'de, T: Deserialize<'de>> Loose<'de> for Object<T> {
    fn object<A: MapAccess<'de>>(entries: A) -> Result<Self, A::Error> {
        T::deserialize(MapAccessDeserializer::new(entries)).map(Some).map(Self)
    }
}

/// The objects in a list.
#[derive(Debug)]
pub(crate) struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Loose<'de> for List<T> {
    fn list<A: SeqAccess<'de>>(mut items: A) -> Result<Self, A::Error> {
        let mut objects = Vec::new();
        while let Some(Object(object)) = items.next_element()? {
            objects.extend(object);
        }
        Ok(Self(objects))
    }
}

/// A message's content: a string, or a list of parts.
#[derive(Debug)]
pub(crate) struct Parts<'a, T = Part<'a>> {
    pub text: Text<'a>,
    pub list: Vec<T>,
}

/// A part of a message that may have text.
#[derive(Debug, Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Part<'a> {
    pub text: Text<'a>,
    /// Whether the text is the model's thinking.
    pub thought: Flag,
}

impl<'a> Parts<'a> {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.text.get().into_iter().chain(self.list.iter().filter_map(|part| part.text.get()))
    }

    /// The texts that are no thinking, each on its own lines.
    pub fn joined(&self) -> String {
        let parts = self.list.iter().filter(|part| !part.thought.is_set()).filter_map(|part| part.text.get());
        self.text.get().into_iter().chain(parts).collect::<Vec<_>>().join("\n")
    }

    pub fn into_first_text(self) -> Option<Cow<'a, str>> {
        self.text.0.or_else(|| self.list.into_iter().find_map(|part| part.text.0))
    }
}

impl<T> Default for Parts<'_, T> {
    fn default() -> Self {
        Self { text: Text::default(), list: Vec::new() }
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Loose<'de> for Parts<'a, T> {
    fn text(text: Cow<'de, str>) -> Self {
        Self { text: Text(Some(text)), list: Vec::new() }
    }

    fn list<A: SeqAccess<'de>>(items: A) -> Result<Self, A::Error> {
        Ok(Self { text: Text::default(), list: List::list(items)?.0 })
    }
}

/// An object's entries, with the values left unparsed until they are asked for.
#[derive(Debug, Default)]
pub(crate) struct Fields<'a>(pub Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Fields<'a> {
    pub fn of(value: &'a RawValue) -> Self {
        super::nested(value).unwrap_or_default()
    }

    /// The value under `key`, unless it is null.
    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.0.iter().find(|(name, value)| name == key && value.get() != "null").map(|(_, value)| *value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        super::nested(self.raw(key)?)
    }

    pub fn string(&self, key: &str) -> Option<String> {
        self.get(key)
    }

    /// The string under `key`, unless it is empty.
    pub fn filled(&self, key: &str) -> Option<String> {
        self.string(key).filter(|text| !text.is_empty())
    }

    pub fn number<T: TryFrom<i64>>(&self, key: &str) -> Option<T> {
        self.get::<Number>(key)?.get()
    }

    pub fn flag(&self, key: &str) -> bool {
        self.get(key).is_some_and(Flag::is_set)
    }

    pub fn object(&self, key: &str) -> Self {
        self.get(key).unwrap_or_default()
    }

    pub fn objects(&self, key: &str) -> Vec<Self> {
        self.get::<List<Self>>(key).unwrap_or_default().0
    }
}

impl<'de: 'a, 'a> Loose<'de> for Fields<'a> {
    fn object<A: MapAccess<'de>>(mut entries: A) -> Result<Self, A::Error> {
        let mut fields = Vec::new();
        while let Some((Text(key), value)) = entries.next_entry()? {
            fields.push((key.unwrap_or_default(), value));
        }
        Ok(Self(fields))
    }
}
