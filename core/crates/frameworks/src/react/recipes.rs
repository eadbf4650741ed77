//! The variants of cva, tailwind-variants, Panda, Stitches and vanilla-extract recipes.

use std::rc::Rc;

use storybook_typescript::{
    Call, LazyType, Member, Signature, Structure, Symbol, Thunk, Type, TypeEvaluator, TypeKind, UnresolvedReason,
};

const VARIANT_PROPS_TYPES: [&str; 4] = ["VariantProps", "RecipeVariantProps", "RecipeVariants", "RecipeVariant"];

/// The members of the first parameter of `recipe`.
fn get_recipe_parameter<'a>(evaluator: &mut TypeEvaluator<'a>, recipe: &Structure<'a>) -> Option<Rc<Structure<'a>>> {
    let signature = evaluator.instantiate_signature(recipe.call_signatures.first()?, &[]);
    let parameter = evaluator.list_parameters(&signature).first()?.value;
    let parameter = evaluator.force_type(parameter);
    let parameter = evaluator.remove_nullish(parameter);
    Some(evaluator.get_structure(parameter))
}

fn get_member_structure<'a>(evaluator: &mut TypeEvaluator<'a>, object: Type, name: &str) -> Option<Rc<Structure<'a>>> {
    let value = evaluator.find_member_value(object, name)?;
    let value = evaluator.force_type(value);
    Some(evaluator.get_structure(value))
}

/// The type of a theme contract's variables, if vanilla-extract is not installed.
pub fn evaluate_contract_variable(symbol: &Symbol<'_>) -> Option<Type> {
    let Symbol::External { package, path } = symbol else { return None };
    (package.starts_with("@vanilla-extract/") && &**path == "CSSVarFunction").then_some(Type::STRING)
}

/// Evaluates `VariantProps<typeof recipe>`, or another of `VARIANT_PROPS_TYPES`.
pub fn evaluate_variant_props<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    symbol: &Symbol<'a>,
    type_arguments: &[LazyType],
) -> Option<Type> {
    let [recipe] = type_arguments else { return None };
    let name = if let Symbol::External { path, .. } = symbol { path.rsplit('.').next() } else { symbol.name() };
    if !VARIANT_PROPS_TYPES.contains(&name?) {
        return None;
    }
    let recipe = evaluator.force_type(*recipe);
    let recipe = evaluator.get_structure(recipe);
    match recipe.call_signatures.first()? {
        Signature::Component(variants) => Some(evaluator.force_type(*variants)),
        // A declaration file types a recipe as `(props?: Variants & ClassProp) => string`.
        _ if matches!(symbol, Symbol::External { .. }) => {
            let mut variants = Rc::unwrap_or_clone(get_recipe_parameter(evaluator, &recipe)?);
            variants.members.retain(|name, _| name != "class" && name != "className");
            variants.unresolved.retain(|base| !matches!(base, UnresolvedReason::Name(name) if &**name == "ClassProp"));
            Some(evaluator.create_structure_type(variants))
        }
        _ => None,
    }
}

/// The variants that `call` defines, as props. `None` if the callee is not a recipe function.
pub fn extract_variants<'a>(evaluator: &mut TypeEvaluator<'a>, call: &Call<'a>) -> Option<Structure<'a>> {
    let mut variants = Structure::default();
    match *call.callee_path.last()? {
        name @ ("cva" | "tv" | "sva" | "recipe" | "defineRecipe" | "defineSlotRecipe" | "styled") => {
            // The first argument of `styled` is the wrapped component.
            for argument in call.arguments.iter().skip(usize::from(name == "styled")) {
                let config = evaluator.force_type(*argument);
                if let TypeKind::Object(_) | TypeKind::Intersection(_) = evaluator.get_kind(config) {
                    add_recipe_variants(evaluator, config, &mut variants);
                }
            }
        }
        name @ ("createSprinkles" | "defineProperties") => {
            for argument in &call.arguments {
                let config = evaluator.force_type(*argument);
                add_sprinkles_props(evaluator, config, name == "createSprinkles", &mut variants);
            }
        }
        _ => return None,
    }
    Some(variants)
}

fn inherit_recipe<'a>(evaluator: &mut TypeEvaluator<'a>, recipe: &Structure<'a>, props: &mut Structure<'a>) {
    if let Some(parameter) = get_recipe_parameter(evaluator, recipe) {
        props.members.extend(parameter.members.clone());
        props.add_unresolved(&parameter.unresolved);
    }
    props.add_unresolved(&recipe.unresolved);
}

fn add_recipe_variants<'a>(evaluator: &mut TypeEvaluator<'a>, config: Type, props: &mut Structure<'a>) {
    let [variants, defaults, base_recipe] =
        ["variants", "defaultVariants", "extend"].map(|name| get_member_structure(evaluator, config, name));
    // `tv({ extend })` inherits from a recipe, and in `styled(Button, recipe)` `config` is itself a recipe.
    for recipe in base_recipe.into_iter().chain([evaluator.get_structure(config)]) {
        inherit_recipe(evaluator, &recipe, props);
    }
    let Some(variants) = variants else { return };
    props.add_unresolved(&variants.unresolved);
    for (name, variant) in &variants.members {
        let inherited = props.members.get(name).copied();
        let mut value = build_variant_type(evaluator, variant.value);
        if let Some(inherited) = inherited {
            value = evaluator.defer_type(Thunk::Union([inherited.value, value].into()));
        }
        let default_member = defaults.as_ref().and_then(|defaults| defaults.members.get(name));
        let default = match default_member.map(|member| evaluator.get_thunk(member.value)) {
            Some(&Thunk::Expr(expr, scope, _)) => Some(scope.file().get_source_text(expr.0)),
            _ => inherited.and_then(|member| member.default),
        };
        props.members.insert(name.clone(), Member { value, is_optional: true, default, ..*variant });
    }
}

/// The union of the option names of `variant`.
fn build_variant_type(evaluator: &mut TypeEvaluator<'_>, variant: LazyType) -> LazyType {
    let variant = evaluator.force_type(variant);
    let keys = evaluator.evaluate_keyof(variant);
    let options = evaluator.map_union(keys, &mut |evaluator, key| match evaluator.get_property_key(key).as_deref() {
        Some("true" | "false") => Type::BOOLEAN,
        // The type of a numeric key is `1` or `"1"`, depending on its quotes and on the library. Accept both.
        Some(text) if let Ok(number) = text.parse::<f64>() => {
            let forms = [evaluator.create_number_literal(number), evaluator.create_string_literal(text)];
            evaluator.create_union(&forms)
        }
        Some(_) => key,
        None => evaluator.create_unresolved("…"),
    });
    evaluator.store_type(options)
}

/// Adds one prop for each property and shorthand of vanilla-extract's `createSprinkles(defineProperties({…}))`.
fn add_sprinkles_props<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    config: Type,
    is_create_sprinkles: bool,
    props: &mut Structure<'a>,
) {
    if is_create_sprinkles {
        let definition = evaluator.get_structure(config);
        inherit_recipe(evaluator, &definition, props);
    }
    let [properties, shorthands, conditions] =
        ["properties", "shorthands", "conditions"].map(|name| get_member_structure(evaluator, config, name));
    properties.iter().for_each(|properties| props.merge_unnamed_members(properties));
    for (name, property) in properties.iter().flat_map(|properties| &properties.members) {
        // A property lists its values as the keys of an object or as the items of an array.
        let values = match evaluator.force_type(property.value) {
            object if matches!(evaluator.get_kind(object), TypeKind::Object(_)) => evaluator.evaluate_keyof(object),
            array => evaluator.evaluate_indexed_access(array, Type::NUMBER).unwrap_or(Type::UNRESOLVED),
        };
        let conditional_value = if conditions.is_some() { Type::NON_PRIMITIVE } else { Type::NEVER };
        let value = evaluator.create_union(&[values, conditional_value]);
        props
            .members
            .insert(name.clone(), Member { value: evaluator.store_type(value), is_optional: true, ..*property });
    }
    for (name, shorthand) in shorthands.iter().flat_map(|shorthands| &shorthands.members) {
        let longhands = evaluator.force_type(shorthand.value);
        let first_longhand = evaluator.find_member_value(longhands, "0").map(|longhand| evaluator.force_type(longhand));
        let value = match first_longhand.and_then(|longhand| props.members.get(&evaluator.get_property_key(longhand)?))
        {
            Some(member) => member.value,
            None => evaluator.store_type(Type::UNRESOLVED),
        };
        props.members.insert(name.clone(), Member { value, is_optional: true, ..*shorthand });
    }
}
