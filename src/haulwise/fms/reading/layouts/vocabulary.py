"""The words of headings in English, Spanish and Portuguese, each reduced to the idea that it stands for."""

from functools import lru_cache

from haulwise.tables.columns import METRES, MINUTES, TONNES
from haulwise.tables.headings import words

# A key with several ideas gives its words all of them.
_WORDS = {
    "truck": "truck hauler dumper lorry camion camiones caminhao caminhoes caex volquete hu dt ht primary",
    "shovel": "shovel excav excavator exca loader digger lu pala cargador excavadora escavadeira carregadeira "
    "escavadora secondary",
    "machine": "machine equipment equip eqmt eqp unit vehicle asset equipo equipamento eqpto unidad vehiculo veiculo",
    "id": "id ident identifier name sname no nr num number nombre nome numero tag",
    "class": "type class model tipo clase classe modelo kind",
    "category": "category categoria cat statuscat group grouplevel grupo",
    "fleet": "fleet flota frota",
    "material": "material mat commodity rock lithology litologia",
    "shift": "shift turno guardia",
    "place": "location loc place area point site zone lugar ubicacion local zona punto ponto",
    "source": "source origin origen origem face front frente bench banco pit block bloco poligono fase dig from",
    "dump": "dump dumping dumped tip tipping tipped unload unloading unloaded sink destination dest destino "
    "descarga descarregamento basculamento basculo bascula basc vaciado botadero crusher discharge",
    "load": "load loading carga carguio carregamento",
    "empty": "empty vacio vazio return returning retorno regreso volta",
    "full": "full loaded laden cargado lleno cheio carregado ida",
    "haul": "haul hauling haulage acarreo transporte transport transportada",
    "travel": "travel traveling travelling trip drive driving viaje viagem viajando deslocamento traslado recorrido",
    "queue": "queue queuing queueing queued cola fila",
    "wait": "wait waiting espera esperando aguardando",
    "spot": "spot spotting manoeuvre maneuver aculatamiento cuadrado cuadre cuadrando maniobra manobra reversing",
    "stop": "stopped stop stationary parado detenido",
    "cycle": "cycle ciclo",
    "total": "total round",
    "start": "start started begin began inicio inicial ini",
    "end": "end ended finish finished fin fim final termino",
    "arrive": "arrive arrival arrived llegada arribo chegada",
    "leave": "leave left depart departed departure salida saida exit",
    "assign": "assign assigned assignment dispatch dispatched asignacion despacho alocacao",
    "time": "time timestamp datetime duration dur date when ts tiempo tempo duracion duracao fecha hora data horario",
    "mass": "payload tonnage tonnes tonne tons ton weight mass quantity tonelaje toneladas tonelagem peso massa masa "
    "wmt util liquida",
    "nominal": "nominal capacity rated factor capacidad capacidade alvo",
    "distance": "distance dist distancia dmt lead length",
    "flat distance": "efh",
    "completed": "completed complete completo completado concluido finalizado valid",
    "status": "status state estado situacao",
    "reason": "reason code cause description descrip desc delay event activity motivo causa razon codigo descripcion "
    "descricao demora evento atividade detencion parada",
    "previous": "previous prev last prior anterior next",
    # No column with one of these is ever read, which is what keeps people's names out of scenarios and reports.
    "person": "operator oper driver badge crew user employee supervisor foreman comment comments note notes remarks "
    "operador conductor chofer motorista equipe turma cuadrilla observacion observacao",
    "other": "expected planned plan target estimated budget ideal standard esperado previsto meta avg average mean "
    "speed velocity velocidad velocidade vel fuel combustible combustivel idle hang smu efficiency lift "
    "rise grade ley teor latitude longitude lat lon easting northing oid dipper bucket passes pases percent pct rate "
    "tkph tmph created updated modified inserted received flag down downtime scheduled unscheduled available "
    "operating working cost volume bcm hierarchy year month week engine digestion variance",
    "height": "elevation elev elevacion elevacao altitude height rl cota z zloc",
    "count": "count loads trips",
    # Brazilian dispatch systems' initials.
    "empty travel time": "tvv",
    "load queue time": "tfc",
    "load spot time": "tmc",
    "load time": "tc",
    "full travel time": "tvc",
    "dump queue time": "tfb",
    "dump spot time": "tmb",
    "dump time": "tb",
    "cycle time": "ttc",
    # Words that are known, and add nothing.
    "": "at to for of in on the de del da do en em no na al el la a o q x y new net actual real reporting assoc slope "
    "level mm ss hh utc gmt field value wet measured",
}
_IDEAS: dict[str, frozenset[str]] = {
    **dict.fromkeys((*TONNES, *METRES), frozenset[str]()),
    **dict.fromkeys(MINUTES, frozenset({"time"})),
    **{word: frozenset(ideas.split()) for ideas, spellings in _WORDS.items() for word in spellings.split()},
}
_SHORT = ("at", "id", "to", "in", "de")  # no other word under three letters is looked for inside a longer one


@lru_cache(maxsize=4096)
def ideas_in(heading: str) -> tuple[frozenset[str], int]:
    """The ideas, and how many of its words are unknown."""
    parts = [part for word in words(heading) if not word.isdigit() for part in _taken_apart(word) or [word]]
    return frozenset().union(*(_IDEAS.get(part, ()) for part in parts)), sum(part not in _IDEAS for part in parts)


def _can_be_a_part(word: str) -> bool:
    return len(word) > 2 or word in _SHORT


@lru_cache(maxsize=4096)
def _taken_apart(word: str) -> tuple[str, ...]:
    """The known words that are run together in one such as SINKDESTINATIONNAME; or none."""
    if word in _IDEAS:
        return (word,)
    if word.endswith("s") and word[:-1] in _IDEAS:
        return (word[:-1],)
    if len(word) >= 80:
        return ()
    for length in range(min(len(word) - 1, 16), 1, -1):
        head = word[:length]
        if head in _IDEAS and _can_be_a_part(head):
            rest = _taken_apart(word[length:])
            if rest and _can_be_a_part(rest[-1]):
                return (head, *rest)
    return ()
